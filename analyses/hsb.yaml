# The model of Raudenbush and Bryk (2002, chapter 4), beside the empty one.
title: Maths achievement in Catholic and public schools
data:
  path: data/hsb82.csv
  factors:
    sector: [Public, Catholic]
models:
  empty:
    formula: mAch ~ 1 + (1 | school)
  full:
    formula: mAch ~ (meanses + sector) * cses + (cses | school)
    baseline: empty
effects:
  by_sector:
    model: full
    slope: cses
    by: [sector]
    contrasts: pairwise
  by_school_ses:
    model: full
    slope: cses
    by: [meanses, sector]
labels:
  mAch: Maths score
  cses: Pupil SES
  meanses: School SES
  sector: Sector
  school: {label: School, plural: schools}
  (Observations): pupils
  empty: Empty
  full: Cross-level
report:
  formats: []
  digits: 2
  tables:
    anova:
      caption: Results from the one-way analysis of variance
      models: [empty]
      show: [se, ci]
      variances: variance
      statistics: [n_obs, n_groups, icc]
    outcomes:
      caption: Results from the model with intercepts and slopes as outcomes
      models: [full]
      show: [se, ci, statistic, p]
      variances: variance
      groups:
        Model for school means: [(Intercept), meanses, sector]
        Model for SES-achievement slopes: [cses, "meanses:cses", "sector:cses"]
      statistics: [n_obs, n_groups, variance_explained]
      notes: [Pupil SES is centred on the school's mean.]
