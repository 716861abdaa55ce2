data: ../../../../analyses/data/mtcars.csv
models:
  a:
    formula: mpg ~ wt
  b:
    formula: mpg ~ hp + qsec
selection:
  s:
    compare: [a, b]
    criterion: lrt
