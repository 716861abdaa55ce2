data: ../../../../analyses/data/sleepstudy.csv
models:
  m:
    formula: Reaction ~ I(Days * 86400 + 1.7e9) + (I(Days * 86400 + 1.7e9) | Subject)
    method: ml
