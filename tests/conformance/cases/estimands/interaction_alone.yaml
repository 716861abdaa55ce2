data: ../../../../analyses/data/warpbreaks.csv
models:
  m: {formula: "breaks ~ wool:tension"}
