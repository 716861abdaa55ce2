data: ../../../../analyses/data/grouseticks.csv
models:
  m:
    formula: TICKS ~ factor(YEAR) + (1 | BROOD)
    family: poisson
    standard_errors: model
