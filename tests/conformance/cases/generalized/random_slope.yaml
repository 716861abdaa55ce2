data: ../../../../analyses/data/contraception.csv
models:
  m:
    formula: use ~ age + I(age^2) + urban + livch + (urban | district)
    family: binomial
    method: laplace
  probit:
    formula: use ~ age + urban + (1 | district)
    family: binomial
    link: probit
    method: laplace
