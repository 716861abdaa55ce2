data:
  path: ../../../../analyses/data/housing.csv
  factors:
    Type: [Tower, Apartment, Atrium]
models:
  m:
    formula: Freq ~ Type
