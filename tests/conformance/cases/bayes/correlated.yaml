data: ../../../../analyses/data/sleepstudy.csv
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
    method: bayes
    sampler: {draws: 2000}
    priors:
      intercept: normal(250, 100)
      terms:
        Days: normal(0, 5)
      sd: exponential(0.05)
      cor: lkj(10)
      sigma: half_cauchy(25)
  defaults:
    formula: Reaction ~ Days + (Days | Subject)
    method: bayes
  shifted:
    formula: Reaction ~ I(Days + 2000) + (I(Days + 2000) | Subject)
    method: bayes
