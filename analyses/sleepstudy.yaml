title: Reaction times under sleep restriction
data: data/sleepstudy.csv
models:
  intercepts:
    formula: Reaction ~ Days + (1 | Subject)
  slopes:
    formula: Reaction ~ Days + (Days | Subject)
labels:
  Reaction: {label: Reaction time, unit: ms}
  Days: {label: Days of restriction, per: day}
  Subject: {plural: participants}
  intercepts: Random intercepts
  slopes: Random slopes
