//! Models of categories and of times that are one model, written in two ways.

use std::fmt::Write;

use tierfit::internals::results::{Estimate, Model};

use crate::{assert_near, run};

/// The same estimate, with this sign, and the same standard error.
#[track_caller]
fn assert_same(got: &Estimate, sign: f64, want: &Estimate) {
    let gap = sign * got.estimate.unwrap() - want.estimate.unwrap();
    assert!(
        gap.abs() < 1e-3 * want.std_error.unwrap(),
        "got {got:?}, want {want:?}"
    );
    assert_near(got.std_error, want.std_error, 1e-3);
}

fn value<'a>(model: &'a Model, name: &str) -> &'a Estimate {
    &model.coefficients[name].value
}

#[test]
fn with_two_categories_ordinal_and_multinomial_are_binomial() {
    let results = run("
data: data/contraception.csv
models:
  binomial: {formula: 'use ~ urban + (1 | district)', family: binomial}
  multinomial: {extends: binomial, family: multinomial}
  ordinal: {formula: 'ifelse(use == \"Y\", 1, 0) ~ urban + (1 | district)', family: ordinal}");
    let [binomial, multinomial, ordinal] = [0, 1, 2].map(|place| &results.models[place]);
    assert_near(multinomial.log_lik, binomial.log_lik, 1e-8);
    assert_near(ordinal.log_lik, binomial.log_lik, 1e-8);
    assert_same(
        value(multinomial, "Y:urbanY"),
        1.0,
        value(binomial, "urbanY"),
    );
    assert_same(value(ordinal, "urbanY"), 1.0, value(binomial, "urbanY"));
    assert_same(&ordinal.thresholds[0], -1.0, value(binomial, "(Intercept)"));
}

#[test]
fn another_reference_gives_the_same_likelihood() {
    let results = run("
data: {path: data/verbagg.csv, steps: [{filter: id <= 30}]}
models:
  first: {formula: 'resp ~ situ + (1 | id)', family: multinomial, method: laplace}
  last: {extends: first, reference: 'yes'}");
    let [first, last] = [0, 1].map(|place| &results.models[place]);
    assert_near(last.log_lik, first.log_lik, 1e-8);
    assert_same(
        value(last, "no:situself"),
        -1.0,
        value(first, "yes:situself"),
    );
}

#[test]
fn reversing_the_order_flips_the_logits_signs() {
    let results = run("
data: {path: data/wine.csv, steps: [{derive: {reversed: -rating}}]}
models:
  up: {formula: 'rating ~ temp + (1 | judge)', family: ordinal}
  down: {formula: 'reversed ~ temp + (1 | judge)', family: ordinal}");
    let [up, down] = [0, 1].map(|place| &results.models[place]);
    assert_near(down.log_lik, up.log_lik, 1e-8);
    assert_same(value(down, "tempwarm"), -1.0, value(up, "tempwarm"));
    assert_eq!(down.thresholds.len(), 4);
    for (down, up) in down.thresholds.values().zip(up.thresholds.values().rev()) {
        assert_same(down, -1.0, up);
    }
}

#[test]
fn a_hazard_model_is_a_binomial_one_on_rows_expanded_beforehand() {
    let mut expanded = String::from("litter,rx,period,event\n");
    for rat in include_str!("../../analyses/data/rats_periods.csv")
        .lines()
        .skip(1)
    {
        let cells: Vec<u32> = rat.split(',').map(|cell| cell.parse().unwrap()).collect();
        for period in 1..=cells[2] {
            let event = cells[3] * u32::from(period == cells[2]);
            writeln!(expanded, "{},{},{period},{event}", cells[0], cells[1]).unwrap();
        }
    }
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&file, expanded).unwrap();
    let path = file.path().display();
    let binomial = run(&format!(
        "data: '{path}'\nmodels: {{m: {{formula: 'event ~ 0 + factor(period) + rx + (1 | litter)', family: binomial}}}}"
    ));
    let hazard = run(
        "data: data/rats_periods.csv\nmodels: {m: {formula: 'Surv(period, status) ~ rx + (1 | litter)', family: hazard}}",
    );
    let [binomial, hazard] = [&binomial, &hazard].map(|results| &results.models[0]);
    assert_eq!(
        (hazard.n_obs, hazard.coefficients.len()),
        (binomial.n_obs, binomial.coefficients.len())
    );
    assert_near(hazard.log_lik, binomial.log_lik, 1e-8);
    for (got, want) in hazard
        .coefficients
        .values()
        .zip(binomial.coefficients.values())
    {
        assert_same(&got.value, 1.0, &want.value);
    }
}
