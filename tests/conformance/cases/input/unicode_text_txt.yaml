data: ../../../../analyses/data/as_saved/unicode_text.txt
models:
  m:
    formula: Reaction ~ Days + (Days | Subject)
