data: ../../../../analyses/data/sleepstudy.csv
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
    method: bayes
    sampler: {chains: 2, warmup: 20, draws: 20}
