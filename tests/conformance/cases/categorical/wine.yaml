data: ../../../../analyses/data/wine.csv
models:
  laplace:
    formula: rating ~ temp + contact + (1 | judge)
    family: ordinal
    method: laplace
  default:
    formula: rating ~ temp + contact + (1 | judge)
    family: ordinal
    standard_errors: model
