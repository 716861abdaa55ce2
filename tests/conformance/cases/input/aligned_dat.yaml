data: ../../../../analyses/data/as_saved/aligned.dat
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
