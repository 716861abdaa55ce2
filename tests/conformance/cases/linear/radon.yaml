data: ../../../../analyses/data/radon.csv
models:
  m:
    formula: log_radon ~ floor + uranium + (1 | county)
