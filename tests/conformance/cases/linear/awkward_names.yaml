data:
  path: ../../../../analyses/data/awkward_names.csv
  factors:
    dosis (niño): [None, a|b, <5 *mg*, R&D_1]
models:
  m:
    formula: "`score %` ~ `dosis (niño)` + (1 | `class id`)"
