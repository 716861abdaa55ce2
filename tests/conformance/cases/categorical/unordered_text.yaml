data: ../../../../analyses/data/housing.csv
models:
  m:
    formula: Sat ~ Infl
    family: ordinal
