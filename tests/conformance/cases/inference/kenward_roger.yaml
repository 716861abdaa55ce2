data: ../../../../analyses/data/gaps.csv
models:
  m:
    formula: y ~ x + z + w + (1 | g)
    df: kenward_roger
