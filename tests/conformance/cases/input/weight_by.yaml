data:
  path: ../../../../analyses/data/as_saved/weight_by.sav
models:
  m:
    formula: Reaction ~ Days + (1 | Subject)
