data: ../../../../analyses/data/salamanders.csv
models:
  m:
    formula: count ~ mined + (1 | site)
    family: poisson
    method: bayes
    sampler: {draws: 2000}
    priors:
      intercept: normal(0, 10)
      coefficients: normal(0, 10)
      sd: half_normal(2)
