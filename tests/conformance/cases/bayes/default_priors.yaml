data:
  path: ../../../../analyses/data/mtcars.csv
  steps:
    - filter: cyl == 6
models:
  separated:
    formula: am ~ wt
    family: binomial
    method: bayes
    sampler: {draws: 4000}
  normal:
    formula: mpg ~ wt
    filter: gear == 4
    method: bayes
    sampler: {draws: 4000}
  counts:
    formula: hp ~ 1
    family: negative_binomial
    filter: gear != 4
    method: bayes
    sampler: {draws: 4000}
  amounts:
    formula: hp ~ 1
    family: gamma
    filter: gear != 4
    method: bayes
    sampler: {draws: 4000}
  ordered:
    formula: gear ~ 1
    family: ordinal
    filter: gear != 4 | am == 0
    method: bayes
    sampler: {draws: 4000}
