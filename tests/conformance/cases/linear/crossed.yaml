data: ../../../../analyses/data/penicillin.csv
models:
  m:
    formula: diameter ~ 1 + (1 | plate) + (1 | sample)
