data: ../../../../analyses/data/contraception.csv
models:
  logit:
    formula: use ~ age + I(age^2) + urban + livch
    family: binomial
    link: logit
  probit:
    formula: use ~ age + I(age^2) + urban + livch
    family: binomial
    link: probit
  cloglog:
    formula: use ~ age + I(age^2) + urban + livch
    family: binomial
    link: cloglog
