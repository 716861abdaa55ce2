data: ../../../../analyses/data/weighted.csv
models:
  m:
    formula: y ~ x + (1 | g)
    weights: w
