data: ../../../../analyses/data/mtcars.csv
models:
  full:
    formula: mpg ~ hp + I(hp^2) + wt
selection:
  all:
    subsets_of: full
    average: true
