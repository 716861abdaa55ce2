data:
  path: ../../../../analyses/data/hsb82.csv
  factors:
    sector: [Public, Catholic]
models:
  m:
    formula: mAch ~ (meanses + sector) * cses + (cses | school)
