# Counts with an exposure: counties within regions within nations.
title: Deaths from malignant melanoma in Europe
data: data/mmmec.csv
models:
  poisson:
    formula: deaths ~ uvb + (1 | nation/region)
    family: poisson
    exposure: expected
  negative_binomial:
    extends: poisson
    family: negative_binomial
labels:
  deaths: Deaths
  expected: Expected deaths
  uvb: UVB dose (centred)
  nation: Nation
  region: Region
  poisson: Poisson
  negative_binomial: Negative binomial
