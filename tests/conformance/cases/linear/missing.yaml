data: ../../../../analyses/data/gaps.csv
models:
  all_rows:
    formula: y ~ x + (1 | g)
  fewer:
    formula: y ~ x + z + (1 | g)
