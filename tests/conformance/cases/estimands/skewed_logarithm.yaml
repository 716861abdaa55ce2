data: ../../../../analyses/data/skewed.csv
models:
  m: {formula: y ~ log(z)}
effects:
  mean: {model: m, marginal: [z]}
  low: {model: m, slope: z, at: {z: 0.2}}
