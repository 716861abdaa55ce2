data: ../../../../analyses/data/verbagg.csv
models:
  m:
    formula: resp ~ Anger
    family: binomial
