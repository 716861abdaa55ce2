data: ../../../../analyses/data/sleepstudy.csv
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
    family: gamma
    method: laplace
