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
  # One nation decides the common slope above, so this lets each have its own.
  national_slopes:
    extends: negative_binomial
    formula: deaths ~ uvb + (uvb | nation) + (1 | nation:region)
labels:
  deaths: Deaths
  expected: Expected deaths
  uvb: UVB dose (centred)
  nation: Nation
  region: Region
  poisson: Poisson
  negative_binomial: Negative binomial
  national_slopes: National slopes
