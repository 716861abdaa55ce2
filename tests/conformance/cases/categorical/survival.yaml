data: ../../../../analyses/data/rats_periods.csv
models:
  m:
    formula: Surv(period, status) ~ rx + (1 | litter)
    family: hazard
    method: laplace
