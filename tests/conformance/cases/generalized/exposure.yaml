data: ../../../../analyses/data/mmmec.csv
models:
  exposure:
    formula: deaths ~ uvb + (1 | nation/region)
    family: poisson
    exposure: expected
    method: laplace
  offset:
    formula: deaths ~ uvb + offset(log(expected)) + (1 | nation/region)
    family: poisson
    method: laplace
