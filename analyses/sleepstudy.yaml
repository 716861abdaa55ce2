title: Reaction times under sleep restriction
data: data/sleepstudy.csv
models:
  intercepts:
    formula: Reaction ~ Days + (1 | Subject)
  slopes:
    formula: Reaction ~ Days + (Days | Subject)
labels:
  Reaction: Reaction time (ms)
  Days: Days of restriction
  intercepts: Random intercepts
  slopes: Random slopes
