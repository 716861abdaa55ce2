data: ../../../../analyses/data/egsingle.csv
models:
  growth:
    formula: math ~ year + black + hispanic + lowinc + (year | childid) + (year | schoolid)
    method: ml
