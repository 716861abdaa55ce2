data: ../../../../analyses/data/grouseticks.csv
models:
  m:
    formula: TICKS ~ factor(YEAR) + HEIGHT + (1 | BROOD) + (1 | INDEX) + (1 | LOCATION)
    family: poisson
    method: laplace
