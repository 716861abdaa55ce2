data:
  path: ../../../../analyses/data/as_saved/missing_marks.csv
  missing: [-999]
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
