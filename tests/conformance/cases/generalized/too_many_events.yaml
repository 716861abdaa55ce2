data: ../../../../analyses/data/cbpp.csv
models:
  m:
    formula: size ~ 1 + (1 | herd)
    family: binomial
    trials: incidence
