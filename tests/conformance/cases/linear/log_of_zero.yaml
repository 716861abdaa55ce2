data: ../../../../analyses/data/sleepstudy.csv
models:
  m:
    formula: Reaction ~ log(Days) + (1 | Subject)
