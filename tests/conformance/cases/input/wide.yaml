data:
  path: ../../../../analyses/data/as_saved/wide.csv
  steps:
    - lengthen: {stubs: [Reaction], index: Days}
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
