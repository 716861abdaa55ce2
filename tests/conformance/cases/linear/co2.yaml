title: CO2 uptake in cold-treated grass
data:
  path: ../../../../analyses/data/co2.csv
  factors:
    Type: [Quebec, Mississippi]
    Treatment: [nonchilled, chilled]
models:
  pooled:
    formula: uptake ~ Type * Treatment + I(log(conc)) + conc
  mixed:
    formula: uptake ~ Type * Treatment + I(log(conc)) + conc + (1 | Plant)
