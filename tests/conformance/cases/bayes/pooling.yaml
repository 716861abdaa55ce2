data: ../../../../analyses/data/simulated_slopes.csv
models:
  pooled:
    formula: y ~ x
    method: bayes
    sampler: {draws: 2000}
    priors:
      intercept: normal(0, 10)
      coefficients: normal(0, 10)
      sigma: half_cauchy(1)
  unpooled:
    formula: y ~ 0 + factor(group) + factor(group):x
    method: bayes
    sampler: {draws: 2000}
    priors:
      coefficients: normal(0, 100)
      sigma: half_cauchy(5)
  hierarchical:
    formula: y ~ x + (x || group)
    method: bayes
    sampler: {draws: 2000}
    priors:
      intercept: normal(0, 100)
      coefficients: normal(0, 100)
      sd: half_cauchy(5)
      sigma: half_cauchy(5)
selection:
  pooling:
    compare: [pooled, unpooled, hierarchical]
    criterion: elpd
