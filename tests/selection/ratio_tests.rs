//! Likelihood-ratio tests.

use tierfit::internals::numeric::distributions::{chi_squared_upper, f_upper};

use crate::{assert_near, select};

#[test]
fn a_variance_is_tested_on_its_boundary() {
    let models = "none: {formula: Reaction ~ Days}, intercepts: {formula: Reaction ~ Days + (1 | Subject)}, \
                  apart: {formula: Reaction ~ Days + (Days || Subject)}, together: {formula: Reaction ~ Days + (Days | Subject)}";
    let tests = select(
        "sleepstudy",
        models,
        "compare: [together, none, apart, intercepts], criterion: lrt",
    );
    assert_eq!(
        Vec::from_iter(tests.models.keys()),
        ["none", "intercepts", "apart", "together"]
    );
    for (model, share) in [("intercepts", 0.5), ("apart", 0.5), ("together", 1.0)] {
        let test = &tests.models[model];
        assert_near(
            test.p_value,
            share * chi_squared_upper(test.statistic.unwrap(), 1.0),
            1e-12,
        );
    }
    assert_eq!(tests.best, "apart");
}

#[test]
fn nesting_is_judged_by_the_columns_and_not_their_names() {
    let models =
        "a: {formula: mpg ~ cyl + offset(wt)}, b: {formula: 'mpg ~ factor(cyl) + poly(wt, 2)'}";
    assert_eq!(
        select("mtcars", models, "compare: [b, a], criterion: lrt").models["b"].df,
        Some(3)
    );
    let counts =
        "a: {formula: breaks ~ wool, family: poisson}, b: {extends: a, family: negative_binomial}";
    assert_eq!(
        select("warpbreaks", counts, "compare: [a, b], criterion: lrt").models["b"].on_boundary,
        1
    );
}

#[test]
fn the_bootstrap_finds_the_exact_p_value_of_a_small_regression() {
    let models = "a: {formula: mpg ~ 1, filter: cyl == 6}, b: {extends: a, formula: mpg ~ wt}";
    let test = &select(
        "mtcars",
        models,
        "compare: [a, b], criterion: lrt, replicates: 2000",
    )
    .models["b"];
    // The statistic is n log(1 + F / 5) in 7 rows.
    let exact = f_upper(5.0 * (test.statistic.unwrap() / 7.0).exp_m1(), 1.0, 5.0);
    assert!((test.p_value.unwrap() - exact).abs() < 3.0 * (exact * (1.0 - exact) / 2000.0).sqrt());
    assert!(test.p_value_asymptotic.unwrap() < 0.5 * exact);
}
