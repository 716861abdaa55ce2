data: ../../../../analyses/data/socatt.csv
models:
  m:
    formula: numpos ~ factor(year) + religion + (1 | district) + (1 | respond)
    family: ordinal
    method: laplace
