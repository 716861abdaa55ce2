data:
  path: ../../../../analyses/data/as_saved/pupils.csv
  steps:
    - join:
        path: ../../../../analyses/data/as_saved/schools_twice.csv
        on: school
    - filter: sx == "Female" & ses > -2
    - derive:
        between: mean(ses, school)
        within: center(ses, school)
  factors:
    sector: [Public, Catholic]
models:
  m:
    formula: mAch ~ sector + between + within + (1 | school)
