data: ../../../../analyses/data/nist_filip.csv
models:
  m:
    formula: y ~ x + I(x^2) + I(x^3) + I(x^4) + I(x^5) + I(x^6) + I(x^7) + I(x^8) + I(x^9) + I(x^10)
