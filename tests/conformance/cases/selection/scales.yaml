data: ../../../../analyses/data/sleepstudy.csv
models:
  intercepts:
    formula: Reaction ~ Days + (1 | Subject)
  slopes:
    formula: Reaction ~ Days + (Days | Subject)
  logged:
    formula: log(Reaction) ~ Days + (Days | Subject)
selection:
  scale:
    compare: [intercepts, slopes, logged]
  slope:
    compare: [intercepts, slopes]
    criterion: lrt
