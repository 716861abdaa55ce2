data: ../../../../analyses/data/salamanders.csv
models:
  m:
    formula: count ~ mined + (1 | site)
    family: poisson
    zero_inflation: ~ mined
    method: laplace
effects:
  e: {model: m, means: [mined]}
