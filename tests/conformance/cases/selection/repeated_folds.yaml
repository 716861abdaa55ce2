seed: 1
data: ../../../../analyses/data/mtcars.csv
models:
  degree1:
    formula: mpg ~ hp
  degree2:
    formula: mpg ~ hp + I(hp^2)
  degree3:
    formula: mpg ~ hp + I(hp^2) + I(hp^3)
selection:
  folds:
    compare: [degree1, degree2, degree3]
    criterion: kfold
    folds: 5
    repeats: 50
  resampled:
    compare: [degree1, degree2]
    criterion: bootstrap
