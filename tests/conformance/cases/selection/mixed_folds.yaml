data: ../../../../analyses/data/sleepstudy.csv
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
  flat:
    formula: Reaction ~ 1
selection:
  rows:
    compare: [m, flat]
    criterion: leave_one_out
  subjects:
    compare: [m, flat]
    criterion: leave_one_out
    hold_out: Subject
