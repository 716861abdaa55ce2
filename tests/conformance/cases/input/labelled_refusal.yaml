data:
  path: ../../../../analyses/data/as_saved/refused.dta
models:
  m:
    formula: Reaction ~ Days + (1 | Subject)
