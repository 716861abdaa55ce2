data: ../../../../analyses/data/hsb82.csv
models:
  pupils: {formula: mAch ~ cses + (1 | school)}
  m: {formula: meanses ~ sector}
