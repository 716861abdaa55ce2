data: ../../../../analyses/data/verbagg.csv
models:
  m:
    formula: resp ~ Gender + btype + (1 | id)
    family: multinomial
    standard_errors: model
