data: ../../../../analyses/data/sleepstudy.csv
models:
  twice:
    formula: Reaction ~ 1
  twice:
    formula: Reaction ~ Days
