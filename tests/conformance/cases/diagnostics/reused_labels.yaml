data: ../../../../analyses/data/pastes.csv
models:
  m:
    formula: strength ~ 1 + (1 | batch) + (1 | cask)
