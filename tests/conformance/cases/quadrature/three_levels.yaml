data: ../../../../analyses/data/guimmun.csv
models:
  m:
    formula: immun ~ kid2p + rural + pcInd81 + (1 | mom) + (1 | comm)
    family: binomial
    standard_errors: model
