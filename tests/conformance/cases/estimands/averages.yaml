data: ../../../../analyses/data/co2.csv
models:
  nested: {formula: uptake ~ Treatment / conc}
  crossed: {formula: uptake ~ Treatment * conc}
selection:
  s: {compare: [nested, crossed], average: true}
