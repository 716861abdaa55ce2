data: ../../../../analyses/data/mtcars.csv
models:
  degree1:
    formula: mpg ~ hp
  degree2:
    formula: mpg ~ hp + I(hp^2)
  degree3:
    formula: mpg ~ hp + I(hp^2) + I(hp^3)
  degree4:
    formula: mpg ~ hp + I(hp^2) + I(hp^3) + I(hp^4)
  degree5:
    formula: mpg ~ hp + I(hp^2) + I(hp^3) + I(hp^4) + I(hp^5)
  degree6:
    formula: mpg ~ hp + I(hp^2) + I(hp^3) + I(hp^4) + I(hp^5) + I(hp^6)
selection:
  degree:
    compare: [degree1, degree2, degree3, degree4, degree5, degree6]
  left_out:
    compare: [degree1, degree2, degree3, degree4, degree5, degree6]
    criterion: leave_one_out
  steps:
    compare: [degree1, degree2, degree3]
    criterion: lrt
