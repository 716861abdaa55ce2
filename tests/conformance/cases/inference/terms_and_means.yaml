data:
  path: ../../../../analyses/data/co2.csv
  factors:
    Type: [Quebec, Mississippi]
    Treatment: [nonchilled, chilled]
models:
  m:
    formula: uptake ~ Type * Treatment + factor(conc) + (1 | Plant)
effects:
  cells:
    model: m
    means: [Type, Treatment]
