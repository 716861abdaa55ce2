data:
  path: ../../../../analyses/data/as_saved/qualtrics.csv
models:
  m:
    formula: Reaction ~ Days + (1 | Subject)
