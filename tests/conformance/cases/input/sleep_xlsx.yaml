data: ../../../../analyses/data/as_saved/sleep.xlsx
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
