data:
  path: ../../../../analyses/data/as_saved/date_mark.dta
  missing: {Days: ['1900-01-01']}
models:
  m:
    formula: Reaction ~ Days + (1 | Subject)
