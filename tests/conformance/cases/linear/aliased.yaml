data: ../../../../analyses/data/mtcars.csv
models:
  m:
    formula: mpg ~ wt + hp + I(2 * wt - hp) + qsec
