data: ../../../../analyses/data/as_saved/cut_short.csv
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
