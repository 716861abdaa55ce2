data: ../../../../analyses/data/cbpp.csv
models:
  counts:
    formula: cbind(incidence, size - incidence) ~ factor(period) + (1 | herd)
    family: binomial
    method: laplace
  trials:
    formula: incidence ~ factor(period) + (1 | herd)
    family: binomial
    trials: size
    method: laplace
