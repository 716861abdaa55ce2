data:
  path: ../../../../analyses/data/uscrime.csv
models:
  full:
    formula: log(y) ~ M + So + Ed + Po1 + LF + Pop + NW + U1 + U2 + GDP + Ineq + Prob
selection:
  all:
    subsets_of: full
    average: true
