data: ../../../../analyses/data/cbpp.csv
models:
  m:
    formula: incidence ~ factor(period) + (1 | herd)
    family: binomial
    trials: size
    method: laplace
