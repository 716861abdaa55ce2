data: ../../../../analyses/data/contraception.csv
models:
  intercepts:
    formula: use ~ age + urban + (1 | district)
    family: binomial
    method: pql
  slopes:
    extends: intercepts
    formula: use ~ age + urban + (urban | district)
