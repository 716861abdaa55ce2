data:
  path: ../../../../analyses/data/hsb82.csv
  factors:
    sector: [Public, Catholic]
models:
  m:
    formula: mAch ~ sector * cses + (1 | school)
    standard_errors: robust
