data:
  path: ../../../../analyses/data/mtcars.csv
  steps:
    - derive: {hp2: hp^2}
models:
  m: {formula: mpg ~ hp + hp2}
effects:
  e: {model: m, slope: hp, at: {hp: 100}}
