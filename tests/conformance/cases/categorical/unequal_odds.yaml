data:
  path: ../../../../analyses/data/verbagg.csv
  factors:
    resp: [no, perhaps, yes]
models:
  m:
    formula: resp ~ Anger + situ
    family: ordinal
