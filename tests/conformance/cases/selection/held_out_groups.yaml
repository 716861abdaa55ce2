data: ../../../../analyses/data/leaky_groups.csv
models:
  small:
    formula: y ~ x
  noise:
    formula: y ~ x + z1 + z2 + z3 + z4 + z5 + z6
selection:
  s:
    compare: [small, noise]
    criterion: leave_one_out
    hold_out: g
