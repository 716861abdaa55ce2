data: ../../../../analyses/data/co2.csv
models:
  full:
    formula: uptake ~ Type * Treatment + I(log(conc)) + conc
  mixed:
    formula: uptake ~ Type * Treatment + I(log(conc)) + conc + (1 | Plant)
selection:
  all:
    subsets_of: full
  small:
    subsets_of: full
    max_terms: 2
  mixed:
    subsets_of: mixed
