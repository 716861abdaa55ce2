data: ../../../../analyses/data/insteval.csv
models:
  m:
    formula: y ~ service + (1 | s) + (1 | d) + (1 | dept)
    method: ml
    variance_intervals: wald
