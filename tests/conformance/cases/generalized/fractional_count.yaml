data: ../../../../analyses/data/mtcars.csv
models:
  m:
    formula: mpg ~ wt
    family: poisson
