//! Joint tests, against emmeans' `joint_tests`, car's `Anova` and the analysis of variance.

use tierfit::internals::results::{Code, Results, TestType};

use crate::{assert_near, finding, run};

#[track_caller]
fn assert_tests(results: &Results, id: &str, tests: &[(&str, usize, f64)]) {
    for &(name, df, statistic) in tests {
        let test = results.models[id].terms[name].test;
        assert_eq!(test.df, df, "{name}");
        assert_near(test.statistic, statistic, 1e-5);
    }
}

#[test]
fn other_numbers_are_at_their_means() {
    let results = run("
data: data/mtcars.csv
models:
  m: {formula: mpg ~ factor(cyl) * wt + am * wt}
  square: {formula: mpg ~ factor(vs) * (wt + I(wt^2))}");
    let tests = [
        ("factor(cyl)", 2, 4.235_680_795),
        ("wt", 1, 7.634_552_473),
        ("am", 1, 0.931_849_018),
        ("factor(cyl):wt", 2, 0.114_438_874),
        ("wt:am", 1, 2.988_779_311),
    ];
    assert_tests(&results, "m", &tests);
    let tests = [
        ("wt", 1, 13.113_481_56),
        ("factor(vs):wt", 1, 0.063_618_436),
    ];
    assert_tests(&results, "square", &tests);
}

#[test]
fn a_term_without_its_margins_tests_all_that_it_adds() {
    let results = run("
data: data/warpbreaks.csv
models:
  alone: {formula: 'breaks ~ wool:tension'}
  cells: {formula: 'breaks ~ 0 + wool:tension'}
  within: {formula: 'breaks ~ wool / tension'}");
    for id in ["alone", "cells"] {
        assert_tests(&results, id, &[("wool:tension", 5, 5.827_903_918)]);
    }
    // The sums of squares of tension and of the interaction, over the residual mean square.
    let pooled = (2_034.259_259 + 1_002.777_778) / 4.0 / 119.689_815;
    let tests = [("wool", 1, 3.765_288), ("wool:tension", 4, pooled)];
    assert_tests(&results, "within", &tests);
}

#[test]
fn with_an_empty_cell_the_tests_are_of_type_two_under_any_coding() {
    let results = run("
data: {path: data/mtcars.csv, steps: [derive: {c: 'relevel(factor(cyl), 8)', g: factor(-gear)}]}
models:
  m: {formula: mpg ~ factor(cyl) * factor(gear) + wt}
  recoded: {formula: mpg ~ 0 + g * c + wt}");
    let terms = [
        (
            "m",
            ["factor(cyl)", "factor(gear)", "factor(cyl):factor(gear)"],
        ),
        ("recoded", ["c", "g", "g:c"]),
    ];
    for (id, [cyl, gear, both]) in terms {
        let tests = [(cyl, 2, 4.737_30), (gear, 2, 0.514_06), (both, 3, 1.380_02)];
        assert_tests(&results, id, &tests);
        assert_tests(&results, id, &[("wt", 1, 18.410_87)]);
        assert_eq!(results.models[id].test_type, TestType::Two);
    }
    assert!(finding(&results, Code::EmptyCells).is_some());
}

#[test]
fn nested_factors_are_averaged_within_their_parents() {
    let results = run("
data:
  path: data/co2.csv
  steps:
    - filter: Plant != \"Qn1\" & !(Plant == \"Mc2\" & conc > 300)
    - derive: {north: 'as.numeric(Type == \"Quebec\")'}
models:
  plus: {formula: uptake ~ Type * Treatment + Plant + conc}
  reversed: {formula: uptake ~ conc + Plant + Type * Treatment}
  slash: {formula: uptake ~ (Type * Treatment) / Plant + conc}
  number: {formula: uptake ~ north * Treatment + Plant + conc}
effects:
  means: {model: plus, means: Type}
  predict: {model: slash, predict: Type}
  plants: {model: plus, means: Plant, by: Type, contrasts: pairwise}");
    for id in ["plus", "reversed", "slash"] {
        let tests = [
            ("Type", 1, 73.113_784_48),
            ("Treatment", 1, 21.411_084_85),
            ("Type:Treatment", 1, 2.228_936_209),
        ];
        assert_tests(&results, id, &tests);
        assert_eq!(results.models[id].test_type, TestType::Three);
    }
    assert_tests(&results, "plus", &[("Plant", 7, 0.413_100_356)]);
    assert_tests(&results, "number", &[("north", 1, 73.113_784_48)]);
    assert_eq!(finding(&results, Code::EmptyCells), None);
    for name in ["means", "predict"] {
        let mean = results.effects[name].estimates["Quebec"].value;
        assert_near(mean.estimate, 33.865_693_75, 1e-8);
        assert_near(mean.std_error, 1.048_714_408, 1e-8);
    }
    // Six plants of one type and five of the other.
    let plants = &results.effects["plants"];
    assert_eq!(
        (plants.estimates.len(), plants.contrasts.len()),
        (11, 15 + 10)
    );
    assert!(
        plants
            .contrasts
            .values()
            .all(|row| row.value.p_value.is_some())
    );
}

#[test]
fn a_double_bar_on_a_factor_gives_its_levels_one_variance() {
    let results = run("
data:
  path: data/sleepstudy.csv
  steps: [derive: {stage: 'cut(Days, c(-1, 2, 5, 9))', other: 'relevel(stage, \"(5,9]\")'}]
models:
  bars: {formula: Reaction ~ stage + (stage || Subject), variance_intervals: wald}
  other: {extends: bars, formula: Reaction ~ other + (other || Subject)}
  written: {extends: bars, formula: Reaction ~ stage + (1 | Subject / stage)}
  slopes: {extends: bars, formula: Reaction ~ stage + (stage * Days || Subject)}
  both: {extends: bars, formula: Reaction ~ stage + (Days || Subject / stage)}");
    let models = &results.models;
    for (id, like) in [
        ("bars", "written"),
        ("other", "written"),
        ("slopes", "both"),
    ] {
        assert_near(models[id].log_lik, models[like].log_lik, 1e-8);
        let tests = [id, like].map(|id| models[id].terms[0].test);
        assert_near(tests[0].statistic, tests[1].statistic, 1e-4);
        assert_near(tests[0].df_denominator, tests[1].df_denominator, 1e-4);
    }
}
