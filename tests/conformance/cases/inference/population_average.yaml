data: ../../../../analyses/data/contraception.csv
models:
  m:
    formula: use ~ age + I(age^2) + urban + livch + (1 | district)
    family: binomial
    method: laplace
effects:
  urban:
    model: m
    predict: [urban]
    contrasts: pairwise
