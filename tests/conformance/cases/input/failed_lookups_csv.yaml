data:
  path: ../../../../analyses/data/as_saved/failed_lookups.csv
models:
  m:
    formula: Reaction ~ shift + (1 | Subject)
