data: ../../../../analyses/data/co2.csv
models:
  m: {formula: uptake ~ Type * conc + (1 | Plant)}
