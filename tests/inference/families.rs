use tierfit::internals::results::{Code, Flag};

use crate::{RAGGED, assert_near, finding, run};

const LAPLACE: &str = "method: laplace, variance_intervals: wald";

#[test]
fn between_within_counts_the_groups_less_the_equation() {
    let results = run(&format!(
        "{RAGGED}
models:
  fixed: {{formula: I(Reaction > 280) ~ Days + arm + (1 | Subject), family: binomial, {LAPLACE}}}
  slopes: {{formula: Reaction ~ Days * arm + (Days | Subject), family: gamma, {LAPLACE}}}"
    ));
    let df = |id: &str| {
        results.models[id]
            .coefficients
            .values()
            .map(|own| own.value.df.unwrap())
            .collect::<Vec<_>>()
    };
    let within = results.models["fixed"].n_obs as f64 - 18.0 - 1.0;
    assert_eq!(df("fixed"), [15.0, within, 15.0, 15.0]);
    assert_eq!(df("slopes"), [15.0; 6]);

    let nested = run(&format!(
        "
data:
  path: data/mmmec.csv
  steps: [derive: {{regional: 'mean(uvb, region)'}}]
models: {{m: {{formula: deaths ~ uvb + regional + (1 | nation/region), family: poisson, exposure: expected, {LAPLACE}}}}}"
    ));
    let df: Vec<_> = nested.models["m"]
        .coefficients
        .values()
        .map(|own| own.value.df.unwrap())
        .collect();
    assert_eq!(df, [9.0 - 1.0, 354.0 - 78.0 - 1.0, 78.0 - 9.0 - 1.0]);
}

#[test]
fn thresholds_are_estimated_between_groups_and_their_gaps_within() {
    let results = run(&format!(
        "data: data/wine.csv\nmodels: {{m: {{formula: rating ~ temp + contact + (1 | judge), family: ordinal, {LAPLACE}}}}}"
    ));
    let model = &results.models["m"];
    let (first, second, gap) = (
        model.thresholds["1|2"],
        model.thresholds["2|3"],
        model.threshold_gaps["2|3"],
    );
    assert_near(
        gap.estimate,
        second.estimate.unwrap() - first.estimate.unwrap(),
        1e-12,
    );
    assert_eq!((first.df, gap.df), (Some(8.0), Some(61.0)));
    assert_eq!(finding(&results, Code::NonProportionalOdds), None);
}

#[test]
fn tests_of_proportional_odds_match_the_score_tests_by_differences_in_r() {
    let results = run("
data: {path: data/housing.csv, factors: {Sat: [Low, Medium, High]}}
models: {m: {formula: Sat ~ Infl + Type + Cont, family: ordinal, weights: {frequency: Freq}}}
effects: {e: {model: m, means: Cont}}");
    let tests = results.models["m"].proportional_odds.as_ref().unwrap();
    for (test, (df, statistic)) in
        tests
            .terms
            .values()
            .zip([(2, 1.148_018), (3, 5.309_458), (1, 2.473_676)])
    {
        assert_eq!(test.df, df);
        assert_near(test.statistic, statistic, 1e-5);
    }
    assert_near(tests.model.statistic, 8.218_808, 1e-5);
    let latent = results.effects["e"].estimates["High"].value;
    assert_near(latent.estimate, 0.374_013_969, 1e-5);
    assert_near(latent.std_error, 0.066_566_042_2, 1e-5);
}

#[test]
fn a_pair_of_categories_equals_a_fit_with_that_reference() {
    let results = run("
data: {path: data/housing.csv, factors: {Sat: [Low, Medium, High]}}
models:
  low: {formula: Sat ~ Infl + Cont, family: multinomial, weights: {frequency: Freq}}
  medium: {extends: low, reference: Medium}");
    let pair = results.models["low"].pairs.last().unwrap();
    assert_eq!([&pair.category, &pair.against], ["High", "Medium"]);
    for (name, got) in &pair.coefficients {
        let want = results.models["medium"].coefficients[&format!("High:{name}")].value;
        assert_near(got.value.estimate, want.estimate, 1e-5);
        assert_near(got.value.std_error, want.std_error, 1e-5);
    }
}

#[test]
fn a_hazard_model_without_predictors_is_the_life_table_with_greenwoods_errors() {
    let results = run(
        "data: data/rats_periods.csv\nmodels: {m: {formula: 'Surv(period, status) ~ 1', family: hazard}}",
    );
    let (mut survival, mut greenwood) = (1.0, 0.0);
    for period in results.models["m"].periods.values() {
        let (at_risk, events) = (period.at_risk as f64, period.events as f64);
        survival *= 1.0 - events / at_risk;
        greenwood += events / (at_risk * (at_risk - events));
        assert_near(period.hazard.estimate, events / at_risk, 1e-6);
        assert_near(period.survival.estimate, survival, 1e-6);
        assert_near(
            period.survival.conf_low,
            survival.powf((1.959_964 * greenwood.sqrt() / -survival.ln()).exp()),
            1e-5,
        );
    }
    assert_eq!(results.models["m"].periods["1"].at_risk, 300);
}

#[test]
fn a_period_without_events_has_no_estimate_and_leaves_survival_level() {
    let results = run("
data: data/rats_periods.csv
models: {m: {formula: 'Surv(period, status) ~ rx', family: hazard, filter: 'period != 2 | status == 0'}}");
    let model = &results.models["m"];
    let empty = model.coefficients["period2"].value;
    assert_eq!(
        (empty.flag, empty.p_value),
        (Some(Flag::MinusInfinity), None)
    );
    assert_eq!(model.periods["2"].survival, model.periods["1"].survival);
    assert!(
        finding(&results, Code::Separation)
            .unwrap()
            .contains("neighbouring period")
    );
}

#[test]
fn population_averages_of_a_balanced_count_model_are_the_observed_means() {
    let results = run(&format!(
        "data: data/salamanders.csv\nmodels: {{m: {{formula: count ~ mined + (1 | site), family: poisson, {LAPLACE}}}, plain: {{formula: count ~ mined, family: poisson}}}}"
    ));
    for (got, want) in results.models["m"]
        .population_average
        .values()
        .zip(results.models["plain"].coefficients.values())
    {
        assert_near(got.value.estimate, want.value.estimate, 1e-5);
    }
    assert!(
        finding(&results, Code::Overdispersion)
            .unwrap()
            .contains("negative_binomial")
    );
}

#[test]
fn robust_errors_of_a_mixed_model_come_from_the_scores_of_its_marginal_likelihood() {
    let results = run("
data: data/salamanders.csv
models: {m: {formula: count ~ Wtemp + (1 | site), family: poisson, standard_errors: robust, variance_intervals: wald}}");
    // The plain sandwich is from differences of each site's integrated likelihood in R, where the
    // model's own error is 0.306. Each of the 23 sites has nearly the same leverage.
    let corrected = 0.328_363_6 * f64::sqrt(23.0 / 22.0);
    assert_near(
        results.models["m"].coefficients[0].value.std_error,
        corrected,
        0.01,
    );
}

#[test]
fn nested_group_effects_take_fewer_degrees_of_freedom_than_there_are_groups() {
    let results = run(&format!(
        "data: data/salamanders.csv\nmodels: {{m: {{formula: count ~ (1 | site/sample), family: poisson, {LAPLACE}}}}}"
    ));
    let message = finding(&results, Code::Overdispersion).unwrap();
    let df: f64 = message
        .split(" on ")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert!((644.0 - 92.0..644.0).contains(&df), "{message}");
}
