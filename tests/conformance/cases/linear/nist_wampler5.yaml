data: ../../../../analyses/data/nist_wampler5.csv
models:
  m:
    formula: y ~ x + I(x^2) + I(x^3) + I(x^4) + I(x^5)
