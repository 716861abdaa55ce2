data:
  path: ../../../../analyses/data/co2.csv
  steps:
    - derive: {chilled: 'ifelse(Treatment == "chilled", 1, 0)'}
models:
  nested: {formula: uptake ~ Treatment / conc}
  cells: {formula: uptake ~ 0 + Treatment + conc}
  dummy: {formula: uptake ~ chilled + conc}
effects:
  nested: {model: nested, standardised: true}
  cells: {model: cells, standardised: true}
  dummy: {model: dummy, standardised: true}
