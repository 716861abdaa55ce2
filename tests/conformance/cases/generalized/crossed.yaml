data: ../../../../analyses/data/verbagg.csv
models:
  m:
    formula: r2 ~ Anger + Gender + btype + situ + (1 | id) + (1 | item)
    family: binomial
    standard_errors: model
