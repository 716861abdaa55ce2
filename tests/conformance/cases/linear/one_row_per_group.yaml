data: ../../../../analyses/data/grouseticks.csv
models:
  m:
    formula: TICKS ~ HEIGHT + (1 | INDEX)
