data: ../../../../analyses/data/sleepstudy.csv
models:
  m: {formula: Reaction ~ Days + I(Days >= 5) + (1 | Subject)}
effects:
  mean: {model: m, marginal: [Days]}
  on_it: {model: m, slope: Days, at: {Days: 5}}
