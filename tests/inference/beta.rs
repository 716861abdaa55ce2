//! The beta family, against glmmTMB 1.1.14 and against a sum over a fine grid of group effects.

use crate::{assert_near, run, try_run};

const MODELS: &str = "
data: data/plots.csv
models:
  laplace: {formula: cover ~ x + grazed + (1 | site), family: beta, method: laplace}
  pooled: {formula: cover ~ x + grazed, family: beta, link: probit}
";

#[test]
fn laplace_and_single_level_fits_are_those_of_glmmtmb() {
    let results = run(&format!(
        "{MODELS}effects: {{e: {{model: pooled, marginal: grazed}}}}"
    ));
    let references = [
        (
            "laplace",
            187.302_519,
            7.300_245,
            [(0.413_050, 0.036_136), (-0.610_568, 0.211_492)],
        ),
        (
            "pooled",
            97.448_153,
            4.066_011,
            [(0.247_597, 0.025_558), (-0.343_045, 0.050_356)],
        ),
    ];
    for (id, log_lik, phi, slopes) in references {
        let model = &results.models[id];
        assert_near(model.log_lik, log_lik, 1e-6);
        let stored = serde_json::to_value(model).unwrap();
        assert_near(stored["phi"]["estimate"].as_f64(), phi, 1e-4);
        for (name, (estimate, std_error)) in ["x", "grazed"].into_iter().zip(slopes) {
            assert_near(model.coefficients[name].value.estimate, estimate, 1e-4);
            assert_near(model.coefficients[name].value.std_error, std_error, 1e-3);
        }
    }
    let change = results.effects["e"].estimates[0].value.estimate;
    assert_near(change, 0.376_573 - 0.507_488, 1e-4);
}

#[test]
fn quadrature_and_the_posterior_agree_with_the_integrated_likelihood() {
    let results = run("
data: data/plots.csv
models:
  exact: {formula: cover ~ x + grazed + (1 | site), family: beta}
  sampled: {extends: exact, method: bayes, sampler: {chains: 2, draws: 300, warmup: 200}}");
    let exact = &results.models["exact"];
    assert_near(exact.log_lik, 187.520_039, 1e-5);
    assert_near(
        exact.coefficients["grazed"].value.estimate,
        -0.610_711,
        1e-3,
    );
    // The beta's score is not a residual, so it gives no equations for a population's mean.
    assert!(exact.population_average.is_empty());
    // With 480 rows the priors leave a slope within groups where the likelihood has it.
    let sampled = results.models["sampled"].coefficients["x"].value;
    assert_near(sampled.estimate, 0.412_956, 0.02);
    assert_near(sampled.std_error, 0.036_136, 0.15);
}

#[test]
fn cross_validation_finds_the_predictor_that_was_simulated() {
    let results = run("
data: data/plots.csv
models:
  without: {formula: cover ~ grazed + (1 | site), family: beta, method: laplace}
  with: {extends: without, formula: cover ~ x + grazed + (1 | site)}
selection: {s: {compare: [without, with], criterion: kfold, folds: 3}}");
    assert_eq!(results.selection["s"].best, "with");
}

#[test]
fn an_outcome_at_either_end_is_refused() {
    let error = try_run("data: data/plots.csv\nmodels: {m: {formula: slider ~ x, family: beta}}");
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("above 0 and below 1")
    );
}
