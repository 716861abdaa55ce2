data:
  path: ../../../../analyses/data/as_saved/date_code.sav
models:
  m:
    formula: Reaction ~ Days + (1 | Subject)
