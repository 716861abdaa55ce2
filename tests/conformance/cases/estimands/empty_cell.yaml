data: ../../../../analyses/data/empty_cell.csv
models:
  m: {formula: breaks ~ wool * tension}
