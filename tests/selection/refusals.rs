//! Comparisons that would mislead, and keys that do not apply. None of these fits a model.

use crate::{plan, spec};

#[track_caller]
fn assert_refused(data: &str, models: &str, selection: &str, cause: &str) {
    let error = plan(&spec(data, models, selection))
        .map(drop)
        .expect_err(cause);
    assert!(error.to_string().contains(cause), "{error}");
    assert_eq!(
        error.details().places.first().map(|place| place.line),
        Some(3),
        "{error}"
    );
}

#[test]
fn likelihoods_that_do_not_compare_are_refused() {
    for (first, second, criterion, cause) in [
        ("mpg ~ wt", "qsec ~ wt", "aicc", "different outcomes"),
        ("mpg ~ wt", "qsec ~ wt", "kfold", "different outcomes"),
        (
            "am ~ wt",
            "am ~ wt, family: binomial",
            "aic",
            "a density cannot be set against a probability",
        ),
        ("carb ~ wt", "sqrt(carb - 1) ~ wt", "aic", "no finite slope"),
        (
            "mpg ~ wt",
            "mpg ~ wt, weights: {frequency: gear}",
            "bic",
            "different frequencies",
        ),
        (
            "mpg ~ wt",
            "mpg ~ wt, method: tree",
            "aicc",
            "no likelihood to rank by; use `criterion: kfold`",
        ),
        (
            "carb ~ wt, family: poisson, overdispersion: true",
            "carb ~ 1, family: poisson",
            "aicc",
            "`criterion: qaicc`",
        ),
        (
            "am ~ wt, family: binomial",
            "am ~ 1, family: binomial",
            "qaicc",
            "has neither",
        ),
        ("mpg ~ wt", "mpg ~ hp", "elpd", "not a posterior"),
        (
            "mpg ~ wt",
            "mpg ~ hp + qsec",
            "lrt",
            "`a` has `wt`, and `b` does not",
        ),
        ("mpg ~ wt", "mpg ~ scale(wt)", "lrt", "the same model"),
        (
            "mpg ~ wt",
            "log(mpg) ~ wt + hp",
            "lrt",
            "the form of their outcome",
        ),
        (
            "mpg ~ (1 | cyl)",
            "mpg ~ wt + (1 | gear)",
            "lrt",
            "`a` has `(1 | cyl)`",
        ),
        (
            "mpg ~ wt, filter: am == 1",
            "mpg ~ wt, filter: am == 0",
            "aicc",
            "the 0 rows",
        ),
    ] {
        let models = format!("a: {{formula: {first}}}, b: {{formula: {second}}}");
        assert_refused(
            "mtcars",
            &models,
            &format!("compare: [a, b], criterion: {criterion}"),
            cause,
        );
    }
}

#[test]
fn keys_that_do_not_apply_are_refused() {
    for (keys, cause) in [
        ("criterion: aic", "names no models"),
        ("compare: [a]", "at least two"),
        ("compare: [a, a]", "listed twice"),
        ("compare: [a, c]", "no model `c`"),
        ("compare: [a, s]", "not known yet"),
        (
            "subsets_of: b}, t: {compare: [a, s], criterion: kfold",
            "flatter",
        ),
        ("compare: [a, b], folds: 5", "only with `criterion: kfold`"),
        (
            "compare: [a, b], criterion: kfold, average: true",
            "`average` applies only",
        ),
        (
            "compare: [a, b], criterion: kfold, folds: 33",
            "32 rows cannot be dealt",
        ),
        (
            "compare: [a, b], criterion: kfold, hold_out: cly",
            "did you mean `cyl`",
        ),
        (
            "compare: [a, b], average: true, at: {drat: 1}",
            "no model has the predictor",
        ),
        (
            "subsets_of: b, criterion: lrt",
            "cannot rank all the subsets",
        ),
        ("subsets_of: b, keep: [wtt]", "did you mean `wt`"),
        (
            "subsets_of: b, keep: ['wt:hp'], max_terms: 2",
            "the 3 terms that are kept",
        ),
    ] {
        assert_refused(
            "mtcars",
            "a: {formula: mpg ~ wt}, b: {formula: mpg ~ wt * hp}",
            keys,
            cause,
        );
    }
}

#[test]
fn a_search_past_the_limit_is_refused_with_its_size() {
    let terms: Vec<String> = (1..=40).map(|k| format!("sin({k} * Days)")).collect();
    assert_refused(
        "sleepstudy",
        &format!("m: {{formula: Reaction ~ {}}}", terms.join(" + ")),
        "subsets_of: m",
        "1099511627776 subsets",
    );
    assert_refused(
        "mtcars",
        "m: {formula: mpg ~ 0 + factor(am):wt + factor(cyl):hp}",
        "subsets_of: m",
        "`keep: [factor(am):wt]`",
    );
}

#[test]
fn a_predictor_derived_from_the_outcome_is_refused() {
    let data = "{path: data/sleepstudy.csv, steps: [{derive: {usual: 'mean(Reaction, Subject)', logged: log(Reaction), late: Days > 4}}]}";
    for formula in [
        "Reaction ~ usual",
        "logged ~ log(usual)",
        "I(Reaction - Days) ~ usual",
        "Reaction ~ I(Reaction > 300)",
    ] {
        assert_refused(
            data,
            &format!("m: {{formula: {formula}}}"),
            "compare: m, criterion: kfold",
            "derived from the outcome",
        );
    }
    assert!(
        plan(&spec(
            data,
            "m: {formula: I(Reaction - Days) ~ Days + late}",
            "compare: m, criterion: kfold"
        ))
        .is_ok()
    );
}
