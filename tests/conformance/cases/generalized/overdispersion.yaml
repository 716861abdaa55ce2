data: ../../../../analyses/data/quine.csv
models:
  poisson:
    formula: Days ~ Eth + Sex + Age + Lrn
    family: poisson
  scaled:
    formula: Days ~ Eth + Sex + Age + Lrn
    family: poisson
    overdispersion: true
  nb:
    formula: Days ~ Eth + Sex + Age + Lrn
    family: negative_binomial
