data: ../../../../analyses/data/as_saved/titled.csv
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
