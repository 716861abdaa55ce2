//! Faults that are found, and their remedies, which are not blamed.
//! `benches/diagnostics.py` measures the rates.

use rand::RngExt;
use rand_distr::StandardNormal;
use tierfit::internals::numeric::Seed;
use tierfit::internals::results::Results;

use crate::{QUICK, diagnostics, message, run, warnings};

/// The `data` of groups of rows, with standard normal `x`, `e` and group effects `b`, a uniform `u`,
/// and the outcome `y` that an expression makes of them.
pub(crate) fn simulated_data(
    [n_groups, n_each]: [usize; 2],
    y: &str,
) -> (tempfile::TempDir, String) {
    let mut rng = Seed::new(1).rng();
    let mut text = String::from("g,b,w,x,e,u\n");
    for group in 0..n_groups {
        let [b, w]: [f64; 2] = std::array::from_fn(|_| rng.sample(StandardNormal));
        for _ in 0..n_each {
            let [x, e]: [f64; 2] = std::array::from_fn(|_| rng.sample(StandardNormal));
            text += &format!("{group},{b},{w},{x},{e},{}\n", rng.random::<f64>());
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("data.csv");
    std::fs::write(&file, text).unwrap();
    let data = format!("path: '{}', steps: [derive: {{y: '{y}'}}]", file.display());
    (folder, data)
}

fn simulated(size: [usize; 2], y: &str, model: &str, keys: &str) -> Results {
    let (_folder, data) = simulated_data(size, y);
    run(&data, model, keys)
}

const MIXED: &str = "formula: y ~ x + w + (1 | g)";

#[test]
fn each_fault_of_a_linear_model_is_named() {
    for (y, expected) in [
        ("x + b + e", &[][..]),
        ("x + x^2 / 2 + b + e", &["curvature"]),
        ("x + w^2 + b / 2 + e", &["curvature"]),
        ("x + b + e * ifelse(x > 0, 2, 1)", &["unequal_variance"]),
        ("x + b + exp(0.8 * e)", &["non_normal_residuals"]),
        ("x + 8 * (b > 0.5) + e", &["non_normal_group_effects"]),
    ] {
        let found = warnings(&simulated([60, 8], y, MIXED, QUICK));
        assert_eq!(found.is_empty(), expected.is_empty(), "{y}: {found:?}");
        assert!(
            expected.iter().all(|code| found.contains(code)),
            "{y}: {found:?}"
        );
    }
}

#[test]
fn robust_errors_are_offered_only_where_they_apply() {
    let offers = |model| {
        let results = simulated([30, 8], "x + b + e * ifelse(x > 0, 3, 1)", model, QUICK);
        message(&results, "unequal_variance").contains("standard_errors: robust")
    };
    assert!(offers(MIXED));
    assert!(!offers("formula: y ~ x + (1 | g) + (1 | floor(6 * u))"));
}

#[test]
fn a_slight_fault_among_many_rows_is_no_warning() {
    let results = simulated(
        [1, 20_000],
        "x + x^2 / 20 + e * ifelse(x > 0, 1.1, 1)",
        "formula: y ~ x",
        "",
    );
    assert_eq!(
        diagnostics(&results)
            .checks
            .iter()
            .filter(|check| check.is_clear)
            .count(),
        2
    );
    assert_eq!(warnings(&results), [""; 0]);
}

#[test]
fn a_row_is_named_by_its_line() {
    let data = "path: data/sleepstudy.csv, steps: [filter: Subject > 309, derive: {y: 'ifelse(Subject == 330 & Days == 4, 9999, Reaction)'}]";
    let results = run(data, "formula: y ~ Days + (1 | Subject)", QUICK);
    assert!(warnings(&results).contains(&"outlying_rows"));
    assert!(message(&results, "outlying_rows").contains("line 36 "));
    assert_eq!(diagnostics(&results).details.outliers[0].observed, 9999.0);
}

#[test]
fn a_group_that_makes_the_slope_is_named() {
    let results = simulated(
        [20, 10],
        "ifelse(g == 7, 6 * x, 0) + b + e",
        &format!("{MIXED}, group_effects: true"),
        "refits: 10",
    );
    let message = message(&results, "influential_group");
    assert!(
        message.contains("the group `7`") && message.contains("conclusion changes"),
        "{message}"
    );
    assert!(warnings(&results).contains(&"influential_group"));
}

#[test]
fn small_binary_groups_are_not_blamed_but_a_coarse_method_is() {
    let with = |method| {
        let model = format!("formula: y ~ x + (1 | g), family: binomial, method: {method}");
        warnings(&simulated(
            [200, 3],
            "u < plogis(x + 3 * b - 1)",
            &model,
            QUICK,
        ))
    };
    assert_eq!(with("auto"), [""; 0]);
    assert!(with("pql").contains(&"coarse_approximation"));
}

#[test]
fn probabilities_that_level_off_are_miscalibrated() {
    let results = simulated(
        [1, 3000],
        "u < 0.2 + 0.6 * (x > 0)",
        "formula: y ~ x, family: binomial",
        "",
    );
    assert!(warnings(&results).contains(&"miscalibration"));
}

#[test]
fn a_bent_link_is_found_in_few_rows_and_a_missed_curve_is_named_once() {
    let model = "formula: y ~ x + e, family: binomial";
    let with = |y| warnings(&simulated([1, 200], y, model, "skip: [curvature]"));
    assert_eq!(with("u < 0.3 + 0.7 * (x + e > 0)"), ["miscalibration"]);
    assert_eq!(with("u < plogis(2 * (x + e))"), [""; 0]);
    let model = "formula: use ~ age + urban + (1 | district), family: binomial";
    assert_eq!(
        warnings(&run("path: data/contraception.csv", model, QUICK)),
        ["curvature"]
    );
}

#[test]
fn zeros_are_blamed_until_the_model_expects_them() {
    let with = |family| {
        warnings(&run(
            "path: data/salamanders.csv",
            &format!("formula: count ~ spp + mined, family: {family}"),
            "",
        ))
    };
    assert!(with("poisson").contains(&"excess_zeros"));
    assert_eq!(with("negative_binomial"), [""; 0]);
}

#[test]
fn reused_labels_are_told_from_true_crossing() {
    let pastes = |formula| {
        run(
            "path: data/pastes.csv",
            &format!("formula: strength ~ {formula}"),
            QUICK,
        )
    };
    assert!(
        message(&pastes("(1 | batch) + (1 | cask)"), "missing_grouping")
            .contains("(1 | batch/cask)")
    );
    assert!(
        message(&pastes("cask + (1 | batch)"), "missing_grouping").contains("(1 | batch:cask)")
    );
    assert_eq!(warnings(&pastes("(1 | batch/cask)")), [""; 0]);
    let crossed = simulated(
        [10, 40],
        "b + floor(6 * u) + e",
        "formula: y ~ (1 | g) + (1 | floor(6 * u))",
        QUICK,
    );
    assert_eq!(warnings(&crossed), [""; 0]);
}

#[test]
fn a_test_at_its_threshold_turns_without_a_finding() {
    // The slope is set so that its t is the critical value, or a hair beyond.
    let model = "formula: y ~ x + (1 | g)";
    let flat = simulated([20, 10], "b + e", model, QUICK);
    let slope = flat.models["m"].coefficients["x"].value;
    let lift = 1.99 * slope.std_error.unwrap() - slope.estimate.unwrap();
    let results = simulated([20, 10], &format!("b + e + {lift} * x"), model, "");
    let groups = &diagnostics(&results).details.influence[0].groups;
    assert!(groups.iter().any(|group| !group.reversals.is_empty()));
    assert_eq!(results.findings, []);
}
