//! The measures, against R.

use tierfit::internals::spec::CheckName;

use crate::{QUICK, assert_near, check, diagnostics, run, warnings};

const MTCARS: &str = "path: data/mtcars.csv";
const SLEEP: &str = "path: data/sleepstudy.csv";

#[test]
fn inflation_factors_are_ratios_of_determinants() {
    let linear = run(MTCARS, "formula: mpg ~ factor(cyl) + wt + hp", "");
    for (term, vif) in [
        ("factor(cyl)", 5.10581137),
        ("wt", 2.58087652),
        ("hp", 3.49601427),
    ] {
        assert_near(linear.models["m"].terms[term].vif, vif, 1e-8);
    }
    let logistic = run(MTCARS, "formula: vs ~ wt + hp, family: binomial", "");
    assert_near(logistic.models["m"].terms["wt"].vif, 1.64020414, 1e-5);
    let data = format!("{SLEEP}, steps: [derive: {{z: Days + Subject %% 7 + Days^2/9}}]");
    let mixed = run(&data, "formula: Reaction ~ Days + z + (1 | Subject)", QUICK);
    assert_near(mixed.models["m"].terms["z"].vif, 36.156478, 1e-5);
}

#[test]
fn a_term_is_not_blamed_for_its_own_parts() {
    let results = run(MTCARS, "formula: mpg ~ wt * hp", "");
    // Those of `mpg ~ wt + hp`.
    assert_near(results.models["m"].terms["wt"].vif, 1.76662458, 1e-8);
    assert_near(results.models["m"].terms["wt:hp"].vif, 1.0, 1e-9);
    let powers = run(MTCARS, "formula: mpg ~ hp + I(hp^2) + I(hp^3)", "");
    assert!(!warnings(&powers).contains(&"collinearity"));
}

#[test]
fn least_squares_gets_the_f_test_of_two_kinks_and_shapiro_and_francias_statistic() {
    let results = run(MTCARS, "formula: mpg ~ hp", "");
    assert_near(
        check(&results, CheckName::Curvature).p_value,
        0.00244392676,
        1e-6,
    );
    assert_near(
        check(&results, CheckName::ResidualNormality).size,
        0.0690761759,
        1e-6,
    );
}

#[test]
fn influence_is_that_of_refitting_without_the_group() {
    let results = run(
        SLEEP,
        "formula: Reaction ~ Days + (Days | Subject), group_effects: true",
        "",
    );
    for (subject, change, distance) in [
        ("308", -0.66455391, 0.09241696),
        ("309", 0.4826765, 0.1485234),
    ] {
        assert_near(
            results.models["m"].random["Subject"].cooks_distance[subject],
            distance,
            1e-3,
        );
        assert_near(
            diagnostics(&results).changes["Subject"][subject]["Days"],
            change,
            1e-4,
        );
    }
}

#[test]
fn approximate_distances_are_within_half_of_the_refitted_ones() {
    for (data, model, grouping) in [
        (
            "pastes",
            "formula: strength ~ (1 | batch/cask)",
            "batch:cask",
        ),
        (
            "penicillin",
            "formula: diameter ~ (1 | plate) + (1 | sample)",
            "plate",
        ),
        (
            "cbpp",
            "formula: incidence ~ period + (1 | herd), trials: size, family: binomial, method: laplace",
            "herd",
        ),
    ] {
        let distances = |refits: &str| {
            let results = run(
                &format!("path: data/{data}.csv"),
                &format!("{model}, group_effects: true"),
                refits,
            );
            results.models["m"].random[grouping].cooks_distance.clone()
        };
        let (mixed, exact) = (distances("refits: 10"), distances("refits: 100"));
        let largest = exact.values().copied().fold(0.0, f64::max);
        assert_ne!(mixed, exact);
        for (group, distance) in mixed {
            assert!(
                (distance - exact[&group]).abs() < (0.05 * largest).max(0.5 * exact[&group]),
                "{data} {group}: {distance}, {}",
                exact[&group]
            );
        }
    }
}

#[test]
fn overdispersion_is_judged_once_by_pearsons_statistic() {
    let model = "formula: breaks ~ wool * tension, family: poisson";
    let results = run("path: data/warpbreaks.csv", model, "");
    assert_near(
        check(&results, CheckName::Dispersion).size,
        3.7638813293,
        1e-6,
    );
    assert_eq!(warnings(&results), ["overdispersion"]);
    let skipped = run("path: data/warpbreaks.csv", model, "skip: [dispersion]");
    assert_eq!(warnings(&skipped), [""; 0]);
}
