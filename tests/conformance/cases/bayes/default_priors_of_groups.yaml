data:
  path: ../../../../analyses/data/sleepstudy.csv
  steps:
    - filter: Subject <= 310 & Days %% 3 == 0
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
    method: bayes
    sampler: {draws: 4000}
