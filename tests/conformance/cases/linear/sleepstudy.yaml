data: ../../../../analyses/data/sleepstudy.csv
models:
  null:
    formula: Reaction ~ 1 + (1 | Subject)
  slopes:
    formula: Reaction ~ Days + (Days | Subject)
    group_effects: true
  ml:
    formula: Reaction ~ Days + (Days | Subject)
    method: ml
  uncorrelated:
    formula: Reaction ~ Days + (Days || Subject)
