data: ../../../../analyses/data/radon.csv
models:
  m:
    formula: log_radon ~ floor + uranium + (1 | county)
    method: bayes
    sampler: {draws: 2000}
    priors:
      intercept: normal(0, 10)
      coefficients: normal(0, 10)
      sd: half_normal(2)
      sigma: half_cauchy(5)
