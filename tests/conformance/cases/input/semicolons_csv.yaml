data: ../../../../analyses/data/as_saved/semicolons.csv
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
