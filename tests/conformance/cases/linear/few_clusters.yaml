data: ../../../../analyses/data/few_clinics.csv
models:
  m:
    formula: y ~ treated + (1 | clinic)
