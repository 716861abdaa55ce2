data:
  path: ../../../../analyses/data/as_saved/partly_labelled.sav
models:
  m:
    formula: Reaction ~ room + (1 | Subject)
