data: ../../../../analyses/data/dyestuff2.csv
models:
  m:
    formula: Yield ~ 1 + (1 | Batch)
