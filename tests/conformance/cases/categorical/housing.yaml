data:
  path: ../../../../analyses/data/housing.csv
  factors:
    Sat: [Low, Medium, High]
    Infl: [Low, Medium, High]
models:
  ordered:
    formula: Sat ~ Infl + Type + Cont
    family: ordinal
    weights: {frequency: Freq}
  probit:
    formula: Sat ~ Infl + Type + Cont
    family: ordinal
    link: probit
    weights: {frequency: Freq}
  first:
    formula: Sat ~ Infl + Type + Cont
    family: multinomial
    weights: {frequency: Freq}
  last:
    formula: Sat ~ Infl + Type + Cont
    family: multinomial
    reference: High
    weights: {frequency: Freq}
