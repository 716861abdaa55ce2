//! A transformed outcome is predicted by its mean. Reference values are least-squares refits in
//! Python, put through the moments of the normal and gamma distributions.

use tierfit::internals::data::Table;
use tierfit::internals::design::{Design, Transform};
use tierfit::internals::results::Code;
use tierfit::internals::spec::FamilyName::{Gamma, Gaussian};
use tierfit::internals::spec::Model;

use crate::{analyse, assert_near, has_finding, select};

fn transform(outcome: &str) -> Transform {
    let model = Model::parse(&format!("{outcome} ~ 1"), Gaussian).unwrap();
    let table = Table::new(3).with("y", vec![0.1, 0.25, 0.8]);
    let design = Design::new(&model, &table).unwrap();
    design.response.transform.unwrap()
}

#[test]
fn means_are_those_of_the_normal_and_the_gamma() {
    let (m, v) = (3.0_f64, 0.2_f64);
    let (shape, ln_10) = (m * m / v, 10_f64.ln());
    for (outcome, family, wanted) in [
        ("I(2 * y + 1)", Gaussian, 1.0),
        ("log1p(y)", Gaussian, (m + v / 2.0).exp() - 1.0),
        (
            "log10(y)",
            Gaussian,
            (ln_10 * m + ln_10 * ln_10 * v / 2.0).exp(),
        ),
        ("log(1 / y)", Gaussian, (v / 2.0 - m).exp()),
        ("I(2 * sqrt(y))", Gaussian, (m * m + v) / 4.0),
        (
            "I(y^0.25)",
            Gaussian,
            m.powi(4) + 6.0 * m * m * v + 3.0 * v * v,
        ),
        ("sqrt(y)", Gamma, m * m + v),
        (
            "I(y^(1/3))",
            Gamma,
            m.powi(3) * (1.0 + 1.0 / shape) * (1.0 + 2.0 / shape),
        ),
    ] {
        assert_near(transform(outcome).mean(family, m, v), wanted, 1e-8);
    }
    // An exponential variable has the third moment 6, and symmetry puts the logistic's mean at a half.
    assert_near(transform("I(y^(1/3))").mean(Gamma, 1.0, 1.0), 6.0, 1e-8);
    assert_near(transform("qlogis(y)").mean(Gaussian, 0.0, 4.0), 0.5, 1e-12);
}

#[test]
fn some_outcomes_have_no_mean() {
    for outcome in [
        "I(1 / y)",
        "I(y^-0.5)",
        "exp(y)",
        "I(y/(1 - y))",
        "log(log(y + 1))",
    ] {
        assert!(!transform(outcome).has_mean(Gaussian), "{outcome}");
    }
    for outcome in ["asin(sqrt(y))", "log(-log(y))", "log(sqrt(y))", "I(y^2)"] {
        assert!(transform(outcome).has_mean(Gaussian), "{outcome}");
    }
    assert!(!transform("log(y)").has_mean(Gamma));
}

#[test]
fn held_out_rows_are_scored_by_their_means() {
    for (outcome, rmse, has_mean) in [
        ("log(mpg)", 3.698460245956, true),
        ("sqrt(mpg)", 3.867109133636, true),
        ("I(mpg^(1/3))", 3.805962770039, true),
        ("I(1 / mpg)", 3.585036821594, false),
    ] {
        // The first takes the shortcut of leverages, and the second is refitted.
        let models =
            format!("a: {{formula: {outcome} ~ hp}}, b: {{formula: {outcome} ~ scale(hp)}}");
        let results = analyse(
            "mtcars",
            &models,
            "compare: [a, b], criterion: leave_one_out",
        );
        let selection = &results.selection["s"];
        assert_near(selection.models["a"].rmse, rmse, 1e-9);
        assert_near(selection.models["b"].rmse, rmse, 1e-9);
        assert_eq!(selection.without_means.is_empty(), has_mean);
        assert_eq!(has_finding(&results, Code::NoMean), !has_mean);
    }
}

#[test]
fn a_new_group_adds_its_variance_to_the_mean() {
    // In a balanced design REML gives the estimates of the analysis of variance.
    let selection = select(
        "sleepstudy",
        "m: {formula: log(Reaction) ~ (1 | Subject)}",
        "compare: m, criterion: leave_one_out, hold_out: Subject",
    );
    assert_near(selection.models["m"].rmse, 57.6497378137, 1e-6);
}

#[test]
fn a_leaf_predicts_the_mean_of_the_outcome_itself() {
    // With one binary predictor the two trees have the same leaves.
    let models =
        "a: {formula: uptake ~ Type, method: tree}, b: {formula: log(uptake) ~ Type, method: tree}";
    let selection = select("co2", models, "compare: [a, b], criterion: kfold");
    let [a, b] = ["a", "b"].map(|id| selection.models[id].rmse.unwrap());
    assert_near(b, a, 1e-10);
}

#[test]
fn averaged_predictions_are_means_or_say_that_they_are_not() {
    let keys = "average: true, at: {hp: 200}";
    let models = |outcome: &str| format!("a: {{formula: {outcome} ~ hp}}, b: {{extends: a}}");
    for search in ["compare: [a, b]", "subsets_of: a, keep: hp"] {
        let mean = select("mtcars", &models("log(mpg)"), &format!("{search}, {keys}"));
        assert_near(mean.predictions[0].value.estimate, 16.31327128073, 1e-9);
        assert_near(mean.predictions[0].value.std_error, 0.686665682105, 1e-6);
    }
    let keys = format!("compare: [a, b], {keys}");
    let medians = analyse("mtcars", &models("I(1 / mpg)"), &keys);
    let median = medians.selection["s"].predictions[0].value.estimate;
    assert_near(median, 15.6321047574, 1e-9);
    assert!(has_finding(&medians, Code::NoMean));
    let mixed = "a: {formula: I(1 / mpg) ~ hp}, b: {formula: mpg ~ hp, family: gamma}";
    assert!(select("mtcars", mixed, &keys).predictions.is_empty());
}
