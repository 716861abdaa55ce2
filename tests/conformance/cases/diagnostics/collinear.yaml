data: ../../../../analyses/data/mtcars.csv
models:
  m:
    formula: mpg ~ wt + hp + disp + cyl
