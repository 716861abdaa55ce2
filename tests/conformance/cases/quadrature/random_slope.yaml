data: ../../../../analyses/data/contraception.csv
models:
  m:
    formula: use ~ urban + livch + age + (urban | district)
    family: binomial
    standard_errors: model
