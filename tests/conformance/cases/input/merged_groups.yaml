data:
  path: ../../../../analyses/data/as_saved/merged_groups.xlsx
models:
  m:
    formula: Reaction ~ Days + (1 | Subject)
