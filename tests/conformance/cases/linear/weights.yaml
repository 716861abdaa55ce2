data: ../../../../analyses/data/weighted.csv
models:
  precision:
    formula: y ~ x + (1 | g)
    weights: {precision: w}
  frequency:
    formula: y ~ x + (1 | g)
    weights: {frequency: w}
