# A multinomial outcome: each person answered 24 questions about frustrating situations.
title: Verbal aggression
data:
  path: data/verbagg.csv
  factors:
    resp: [no, perhaps, yes]
models:
  answers:
    formula: resp ~ Anger + Gender + btype + situ + (1 | id)
    family: multinomial
    reference: no
labels:
  resp: Answer
  Anger: Trait anger
  Gender: {levels: {F: female, M: male}}
  btype: Behaviour
  situ: To blame
  id: Person
report: {formats: []}
