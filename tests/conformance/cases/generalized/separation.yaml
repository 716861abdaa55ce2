data: ../../../../analyses/data/mtcars.csv
models:
  m:
    formula: am ~ I(wt > 3.6) + hp
    family: binomial
