data: ../../../../analyses/data/co2.csv
models:
  slash: {formula: uptake ~ Type / Plant + log(conc)}
  plus: {formula: uptake ~ Type + Plant + log(conc)}
effects:
  e: {model: slash, means: [Type]}
