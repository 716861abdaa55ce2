# An ordinal outcome: each of nine judges rated eight wines from 1 to 5.
title: The bitterness of wine
data: data/wine.csv
models:
  bitterness:
    formula: rating ~ temp + contact + (1 | judge)
    family: ordinal
effects:
  temperature:
    model: bitterness
    predict: [temp]
    contrasts: reference
labels:
  rating: Bitterness
  temp: Temperature
  contact: Skin contact
  judge: Judge
report: {formats: []}
