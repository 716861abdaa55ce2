data: ../../../../analyses/data/few_clinics.csv
models:
  m:
    formula: I(y > 11) ~ treated + (1 | clinic)
    family: binomial
    method: laplace
