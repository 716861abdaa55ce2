data: ../../../../analyses/data/mtcars.csv
models:
  raw:
    formula: mpg ~ hp + I(hp^2) + I(hp^3) + I(hp^4) + I(hp^5) + I(hp^6)
  orthogonal:
    formula: mpg ~ poly(hp, 3)
  cells:
    formula: mpg ~ 0 + factor(cyl) + factor(cyl):wt
  pairs:
    formula: log(mpg) ~ (wt + qsec + am)^2 - qsec:am
  nested:
    formula: mpg ~ factor(am)/wt + scale(hp) + offset(0.1 * qsec)
  weighted:
    formula: mpg ~ wt
    weights: {precision: gear}
