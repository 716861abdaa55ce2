data: ../../../../analyses/data/beets.csv
models:
  m: {formula: "sugpct ~ block + sow + harvest + (1 | block:harvest)", df: kenward_roger}
