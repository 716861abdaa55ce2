data: ../../../../analyses/data/cbpp.csv
models:
  m:
    formula: incidence ~ factor(period) + (1 | herd)
    family: binomial
    trials: size
    method: bayes
    sampler: {draws: 2000}
    priors:
      intercept: normal(0, 0.4)
      coefficients: normal(0, 0.4)
      sd: half_normal(2)
