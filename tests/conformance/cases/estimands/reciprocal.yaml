data: ../../../../analyses/data/reciprocal.csv
models:
  m: {formula: I(1 / y) ~ x}
effects:
  e: {model: m, means: [x], at: {x: [12]}}
