data:
  path: ../../../../analyses/data/as_saved/failed_lookups.xlsx
models:
  m:
    formula: Reaction ~ shift + (1 | Subject)
