data: ../../../../analyses/data/nist_longley.csv
models:
  m:
    formula: y ~ x1 + x2 + x3 + x4 + x5 + x6
