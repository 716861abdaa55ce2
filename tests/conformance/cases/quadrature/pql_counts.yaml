data: ../../../../analyses/data/mmmec.csv
models:
  regions:
    formula: deaths ~ uvb + (1 | region)
    family: poisson
    exposure: expected
    method: pql
  scaled:
    extends: regions
    formula: deaths ~ uvb + (1 | nation/region)
    overdispersion: true
