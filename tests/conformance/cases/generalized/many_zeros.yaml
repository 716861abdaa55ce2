data: ../../../../analyses/data/salamanders.csv
models:
  nb:
    formula: count ~ spp + mined + (1 | site)
    family: negative_binomial
    method: laplace
  zip:
    formula: count ~ mined + (1 | site)
    family: poisson
    zero_inflation: ~ mined
    method: laplace
