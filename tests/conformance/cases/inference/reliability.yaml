data: ../../../../analyses/data/hsb82.csv
models:
  null:
    formula: mAch ~ 1 + (1 | school)
