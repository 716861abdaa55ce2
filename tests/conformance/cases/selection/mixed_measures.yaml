data: ../../../../analyses/data/mtcars.csv
models:
  a:
    formula: am ~ wt
  b:
    formula: am ~ wt
    family: binomial
selection:
  s:
    compare: [a, b]
