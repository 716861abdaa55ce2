data: ../../../../analyses/data/cbpp.csv
models:
  none:
    formula: cbind(incidence, size - incidence) ~ factor(period)
    family: binomial
  herds:
    formula: cbind(incidence, size - incidence) ~ factor(period) + (1 | herd)
    family: binomial
selection:
  s:
    compare: [none, herds]
