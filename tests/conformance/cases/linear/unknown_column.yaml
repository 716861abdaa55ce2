data: ../../../../analyses/data/sleepstudy.csv
models:
  m:
    formula: Reaction ~ Dys + (1 | Subject)
