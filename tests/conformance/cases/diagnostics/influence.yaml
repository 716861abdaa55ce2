data: ../../../../analyses/data/radon.csv
models:
  m:
    formula: log_radon ~ floor + (1 | county)
    group_effects: true
