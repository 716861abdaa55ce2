data: ../../../../analyses/data/as_saved/typo.csv
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
