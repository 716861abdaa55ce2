data: ../../../../analyses/data/toenail.csv
models:
  m:
    formula: outcome ~ treatment + time + (1 | patientID)
    family: binomial
    event: moderate or severe
    method: laplace6
