data: ../../../../analyses/data/sleepstudy.csv
models:
  pooled:
    formula: Reaction ~ Days
    method: bayes
    sampler: {draws: 4000}
  grouped:
    formula: Reaction ~ Days + (1 | Subject)
    method: bayes
    sampler: {draws: 4000}
selection:
  s: {compare: [pooled, grouped], criterion: elpd}
