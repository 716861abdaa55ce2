data:
  path: ../../../../analyses/data/tasks.csv
  steps:
    - derive: {other: 'relevel(task, "c")'}
models:
  m: {formula: y ~ task + (task || id)}
  other: {formula: y ~ other + (other || id)}
