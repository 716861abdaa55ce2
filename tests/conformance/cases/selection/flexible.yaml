data: ../../../../analyses/data/mcycle.csv
models:
  line:
    formula: accel ~ times
  smooth:
    formula: accel ~ s(times)
  tree:
    formula: accel ~ times
    method: tree
selection:
  s:
    compare: [line, smooth, tree]
    criterion: leave_one_out
