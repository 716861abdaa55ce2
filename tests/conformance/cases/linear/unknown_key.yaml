data: ../../../../analyses/data/sleepstudy.csv
models:
  m:
    formula: Reaction ~ Days + (1 | Subject)
    metod: ml
