use tierfit::internals::numeric::distributions::normal_cdf;
use tierfit::internals::results::Flag;

use crate::{RAGGED, assert_estimate, assert_near, run};

#[test]
fn slopes_means_and_adjusted_contrasts_match_emmeans() {
    let effects = run(&format!(
        "{RAGGED}
models: {{m: {{formula: Reaction ~ Days * arm + (Days | Subject), variance_intervals: wald}}}}
effects:
  pairs: {{model: m, slope: Days, by: arm, contrasts: pairwise}}
  first: {{model: m, slope: Days, by: arm, contrasts: reference}}
  named: {{model: m, slope: Days, by: arm, contrasts: {{gap: {{2: 1, 1: -1}}}}}}
  means: {{model: m, means: arm}}"
    ))
    .effects;
    assert_estimate(
        &effects["pairs"].estimates["1"].value,
        [12.983_411_1, 3.578_701_25, 13.59],
    );
    assert_estimate(
        &effects["means"].estimates["2"].value,
        [281.671_393, 16.870_225_2, 16.32],
    );
    assert_estimate(
        &effects["named"].contrasts["gap"].value,
        [-2.161_226_76, 5.940_136_39, 16.505_611_3],
    );
    let tukey = effects["pairs"].contrasts["0 - 1"].value;
    assert_near(tukey.p_value, 0.240_191_888, 1e-3);
    assert_near(tukey.conf_low, -23.233_822_6, 1e-3);
    // The bivariate t, integrated in R at each contrast's own degrees of freedom.
    let first = &effects["first"].contrasts;
    assert_near(first["1 - 0"].value.p_value, 0.191_309_562, 1e-3);
    assert_near(first["2 - 0"].value.p_value, 0.443_168_922, 1e-3);
    assert_near(first["2 - 0"].value.conf_high, 22.029_114_02, 1e-3);
}

#[test]
fn numeric_moderators_and_standardised_coefficients_match_r() {
    let effects = run("
data: data/mtcars.csv
models: {m: {formula: mpg ~ wt * hp + factor(cyl) + am}}
effects:
  means: {model: m, means: [cyl]}
  slopes: {model: m, slope: wt, by: [hp], at: {hp: [100, 200]}}
  betas: {model: m, standardised: true}")
    .effects;
    assert_estimate(
        &effects["means"].estimates["6"].value,
        [18.719_461_1, 0.894_060_06, 25.0],
    );
    assert_estimate(
        &effects["slopes"].estimates["200"].value,
        [-2.462_379_98, 0.825_298_798, 25.0],
    );
    // The root of Johnson and Neyman's quadratic.
    let regions = &effects["slopes"].regions[0];
    assert!(regions.positive.is_empty() && regions.negative[0].low == 52.0);
    assert_near(regions.negative[0].high, 227.852_413, 1e-6);
    // A refit with scale() around every number.
    assert_estimate(
        &effects["betas"].estimates["wt"].value,
        [-0.601_426_135, 0.160_360_335, 25.0],
    );
    assert_estimate(
        &effects["betas"].estimates["wt:hp"].value,
        [0.259_353_702, 0.116_594_944, 25.0],
    );
    assert_estimate(
        &effects["betas"].estimates["factor(cyl)8"].value,
        [-0.231_326_982, 0.357_776_184, 25.0],
    );
}

#[test]
fn what_needs_an_empty_cell_is_never_a_number() {
    let results = run("
data: data/mtcars.csv
models: {m: {formula: mpg ~ factor(cyl) * factor(gear)}}
effects:
  means: {model: m, means: gear, contrasts: pairwise}
  predict: {model: m, predict: gear}");
    let means = &results.effects["means"];
    assert_estimate(
        &means.estimates["3"].value,
        [18.766_666_7, 1.404_534_1, 24.0],
    );
    assert!(means.contrasts["3 - 5"].value.estimate.is_some());
    for row in [
        &means.estimates["4"],
        &means.contrasts["3 - 4"],
        &results.effects["predict"].estimates["4"],
    ] {
        assert_eq!(
            (row.value.estimate, row.value.flag),
            (None, Some(Flag::NotEstimable))
        );
    }
}

#[test]
fn an_average_marginal_effect_matches_the_delta_method_in_r() {
    let results = run("
data: data/mtcars.csv
models: {m: {formula: am ~ wt, family: binomial}}
effects: {e: {model: m, marginal: wt}}");
    let effect = results.effects["e"].estimates["wt"].value;
    assert_near(effect.estimate, -0.369_757_862, 1e-6);
    assert_near(effect.std_error, 0.042_990_505_3, 1e-5);
}

#[test]
fn population_averages_match_their_closed_forms() {
    let results = run("
data: data/cbpp.csv
models:
  probit: {formula: incidence ~ period + (1 | herd), family: binomial, trials: size, link: probit, method: laplace, variance_intervals: wald}
  rate: {formula: incidence ~ period + (1 | herd), family: poisson, exposure: size, method: laplace, variance_intervals: wald}
effects:
  probit: {model: probit, predict: period, at: {period: 0}}
  typical: {model: probit, predict: period, at: {period: 0}, groups: typical}
  rate: {model: rate, predict: period, at: {period: 0}}");
    let parts = |id: &str| {
        let model = &results.models[id];
        (
            model.coefficients[0].value.estimate.unwrap(),
            model.random[0].sd[0].variance.estimate.unwrap(),
        )
    };
    let predicted = |name: &str| results.effects[name].estimates["0"].value.estimate;
    let (intercept, variance) = parts("probit");
    assert_near(
        predicted("probit"),
        normal_cdf(intercept / (1.0 + variance).sqrt()),
        1e-8,
    );
    assert_near(predicted("typical"), normal_cdf(intercept), 1e-12);
    let (intercept, variance) = parts("rate");
    assert_near(predicted("rate"), (intercept + 0.5 * variance).exp(), 1e-12);
}

#[test]
fn a_contrast_that_is_a_coefficient_has_that_coefficients_test() {
    for keys in [
        "formula: 'Reaction ~ Days + arm + (1 | Subject)', df: kenward_roger",
        "formula: 'Reaction ~ Days + arm + (1 | Subject)', standard_errors: robust",
        "formula: 'I(Reaction > 280) ~ Days + arm + (1 | Subject)', family: binomial, method: laplace",
    ] {
        let results = run(&format!(
            "{RAGGED}
models: {{m: {{{keys}, variance_intervals: wald}}}}
effects:
  arms: {{model: m, means: arm, at: {{arm: [0, 2]}}, contrasts: reference}}
  days: {{model: m, slope: Days}}"
        ));
        let effects = [
            &results.effects["arms"].contrasts["2 - 0"],
            &results.effects["days"].estimates["Days"],
        ];
        for (effect, name) in effects.into_iter().zip(["arm2", "Days"]) {
            let own = results.models["m"].coefficients[name].value;
            assert_estimate(
                &effect.value,
                [own.estimate, own.std_error, own.df].map(Option::unwrap),
            );
            assert_near(effect.value.p_value, own.p_value, 1e-6);
        }
    }
}

#[test]
fn a_saturated_multinomial_predicts_the_observed_shares() {
    let results = run("
data: data/housing.csv
models: {m: {formula: Sat ~ Cont, family: multinomial, weights: {frequency: Freq}}}
effects: {e: {model: m, predict: Cont}}");
    // 395 of the 968 residents with much contact are highly satisfied.
    let (share, predicted) = (
        395.0 / 968.0,
        results.effects["e"].estimates["High, High"].value,
    );
    assert_near(predicted.estimate, share, 1e-6);
    assert_near(
        predicted.std_error,
        f64::sqrt(share * (1.0 - share) / 968.0),
        1e-5,
    );
}

#[test]
fn bootstrap_intervals_of_a_normal_mean_are_near_the_normal_ones() {
    let results = run("
data: data/warpbreaks.csv
models: {m: {formula: breaks ~ wool}}
effects: {e: {model: m, means: wool, intervals: bootstrap, replicates: 400}}");
    let mean = results.effects["e"].estimates["A"].value;
    assert_near(
        mean.conf_high.unwrap() - mean.conf_low.unwrap(),
        3.92 * mean.std_error.unwrap(),
        0.15,
    );
    assert_eq!(results.effects["e"].inference.resamples, Some(400));
}

#[test]
fn means_predictions_and_slopes_along_a_smooth_agree() {
    let effects = run("
data: data/mcycle.csv
models: {m: {formula: accel ~ s(times), variance_intervals: wald}}
effects:
  means: {model: m, means: times, at: {times: [24.99, 25.01]}, contrasts: reference}
  predict: {model: m, predict: times, at: {times: 24.99}}
  slope: {model: m, slope: times, at: {times: 25}}")
    .effects;
    let mean = effects["means"].estimates[0].value;
    assert_estimate(
        &effects["predict"].estimates[0].value,
        [mean.estimate, mean.std_error, mean.df].map(Option::unwrap),
    );
    let (rise, slope) = (
        effects["means"].contrasts[0].value,
        effects["slope"].estimates[0].value,
    );
    assert_near(slope.estimate, rise.estimate.unwrap() / 0.02, 1e-4);
    assert_near(slope.std_error, rise.std_error.unwrap() / 0.02, 1e-4);
    // The data rise steeply here, against the trend's slope of about 1.
    assert!(slope.conf_low > Some(10.0));
}

#[test]
fn a_contrast_that_the_model_makes_zero_has_no_test() {
    let results = run("
data: data/mtcars.csv
models: {m: {formula: mpg ~ log(wt) + factor(cyl)}}
effects: {e: {model: m, marginal: wt, by: cyl, contrasts: pairwise}}");
    for row in results.effects["e"].contrasts.values() {
        assert_eq!((row.value.estimate, row.value.p_value), (Some(0.0), None));
    }
}

#[test]
fn a_posteriors_effects_are_summaries_of_its_draws() {
    let results = run("
data: data/warpbreaks.csv
models: {m: {formula: breaks ~ tension, family: poisson, method: bayes, sampler: {chains: 2, warmup: 200, draws: 300}}}
effects:
  means: {model: m, means: tension, contrasts: reference}
  counts: {model: m, predict: tension}");
    let (contrast, own) = (
        results.effects["means"].contrasts["L - H"].value,
        results.models["m"].coefficients["tensionL"].value,
    );
    assert_near(contrast.conf_low, own.conf_low, 1e-9);
    assert_eq!(
        (
            contrast.p_value,
            contrast.sign_probability,
            results.effects["means"].adjustment
        ),
        (None, Some(1.0), None)
    );
    // The 18 looms at low tension had 655 breaks.
    let count = results.effects["counts"].estimates["L"].value;
    assert_near(count.estimate, 655.0 / 18.0, 0.01);
    assert_near(count.std_error, 655f64.sqrt() / 18.0, 0.15);
}
