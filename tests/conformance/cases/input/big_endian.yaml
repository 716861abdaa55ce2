data:
  path: ../../../../analyses/data/as_saved/big_endian.sav
models:
  m:
    formula: Y ~ X
