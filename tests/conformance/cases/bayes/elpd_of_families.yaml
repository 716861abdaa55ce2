data: ../../../../analyses/data/mtcars.csv
models:
  binary:
    formula: am ~ mpg
    family: binomial
    method: bayes
    sampler: {draws: 4000}
  counts:
    formula: carb ~ 1
    family: negative_binomial
    method: bayes
    sampler: {draws: 4000}
  amounts:
    formula: disp ~ 1
    family: gamma
    method: bayes
    sampler: {draws: 4000}
  ordered:
    formula: gear ~ 1
    family: ordinal
    method: bayes
    sampler: {draws: 4000}
