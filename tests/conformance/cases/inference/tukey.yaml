data:
  path: ../../../../analyses/data/warpbreaks.csv
  factors:
    tension: [L, M, H]
models:
  m:
    formula: breaks ~ wool + tension
effects:
  tension:
    model: m
    means: [tension]
    contrasts: pairwise
