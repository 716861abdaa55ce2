data: ../../../../analyses/data/mtcars.csv
models:
  a:
    formula: mpg ~ wt
  b:
    formula: qsec ~ wt
selection:
  s:
    compare: [a, b]
