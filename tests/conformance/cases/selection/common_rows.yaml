data: ../../../../analyses/data/gaps.csv
models:
  base:
    formula: y ~ x + (1 | g)
  z:
    formula: y ~ x + z + (1 | g)
  w:
    formula: y ~ x + w + (1 | g)
selection:
  s:
    compare: [base, z, w]
