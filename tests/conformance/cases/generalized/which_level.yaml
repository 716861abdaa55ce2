data: ../../../../analyses/data/toenail.csv
models:
  m:
    formula: outcome ~ time
    family: binomial
