//! Derivatives, derived columns, and the scales that effects are given on.

use crate::{assert_estimate, assert_near, run, try_run};

#[test]
fn a_jump_adds_nothing_to_a_derivative() {
    let results = run("
data: data/sleepstudy.csv
models:
  step: {formula: Reaction ~ Days + I(Days >= 5) + floor(Days / 3)}
  binary: {formula: I(Reaction > 300) ~ I(Days >= 5), family: binomial}
effects:
  mean: {model: step, marginal: Days}
  on_it: {model: step, slope: Days, at: {Days: 5}}
  flat: {model: binary, marginal: Days}");
    let own = results.models["step"].coefficients["Days"].value;
    for name in ["mean", "on_it"] {
        assert_near(
            results.effects[name].estimates[0].value.estimate,
            own.estimate,
            1e-12,
        );
    }
    let flat = results.effects["flat"].estimates[0].value;
    assert_eq!((flat.estimate, flat.p_value), (Some(0.0), None));
}

#[test]
fn the_derivative_of_a_logarithm_is_exact_however_skewed_its_variable() {
    let results = run("
data: {path: data/sleepstudy.csv, steps: [derive: {z: 10^(Days - 4)}]}
models: {m: {formula: Reaction ~ log(z)}}
effects: {e: {model: m, marginal: z}}");
    let slope = results.models[0].coefficients[1].value.estimate.unwrap();
    let mean: f64 = (0..10).map(|day| 10f64.powi(4 - day) / 10.0).sum();
    assert_near(
        results.effects[0].estimates[0].value.estimate,
        slope * mean,
        1e-10,
    );
}

#[test]
fn an_infinite_derivative_is_refused() {
    let error = try_run(
        "
data: data/sleepstudy.csv
models: {m: {formula: Reaction ~ sqrt(Days)}}
effects: {e: {model: m, marginal: Days}}",
    );
    assert!(error.unwrap_err().to_string().contains("infinitely steep"));
}

#[test]
fn a_derived_column_follows_its_row_and_leaves_the_groups_summary() {
    let results = run("
data:
  path: data/hsb82.csv
  steps: [derive: {between: 'mean(ses, school)', within: 'center(ses, school)', square: within^2}]
models: {m: {formula: mAch ~ between + within + square}}
effects:
  source: {model: m, slope: ses}
  within: {model: m, slope: within, at: {within: 1}}
  between: {model: m, slope: between}");
    let own = |name: &str| results.models[0].coefficients[name].value.estimate.unwrap();
    let slope = |name: &str| results.effects[name].estimates[0].value.estimate;
    assert_near(slope("source"), own("within"), 1e-9);
    assert_near(slope("within"), own("within") + 2.0 * own("square"), 1e-9);
    assert_near(slope("between"), own("between"), 1e-9);
    assert_eq!(
        results.effects["source"].derived_again,
        ["within", "square"]
    );
    assert_eq!(results.effects["source"].not_derived_again, ["between"]);
}

#[test]
fn what_only_jumps_is_averaged_over_its_own_values() {
    let effects = run("
data:
  path: data/mtcars.csv
  steps:
    - derive:
        band: cut(hp, c(0, 100, 200, 400))
        dose: ifelse(gear == 3, 0, ifelse(gear == 4, 10, 50))
        six: as.numeric(cyl == 6)
        eight: as.numeric(cyl == 8)
models:
  derived: {formula: mpg ~ am + band + dose + six + eight}
  inline:
    formula: mpg ~ am + cut(hp, c(0, 100, 200, 400)) + recode(gear, 3 = 0, 4 = 10, 5 = 50) + factor(cyl)
effects:
  derived: {model: derived, means: am}
  inline: {model: inline, means: am}
  stated: {model: inline, means: am, at: {hp: [50, 150, 250], gear: [3, 4, 5]}}
  dose: {model: derived, means: am, at: {dose: 20}}")
    .effects;
    let mean = |name: &str| effects[name].estimates[0].value.estimate;
    assert_near(mean("derived"), mean("inline"), 1e-10);
    assert_near(mean("dose"), mean("stated"), 1e-10);
    assert_eq!(effects["derived"].averaged, ["six", "eight", "band"]);
}

#[test]
fn a_number_cannot_change_while_another_form_of_it_stands_still() {
    for steps in [
        "c: wt - 3, square: wt^2",
        "c: wt, square: c^2 + 1}, derive: {c: c - 3",
    ] {
        let error = try_run(&format!(
            "
data: {{path: data/mtcars.csv, steps: [derive: {{{steps}}}]}}
models: {{m: {{formula: mpg ~ c + square}}}}
effects: {{e: {{model: m, slope: c}}}}"
        ));
        assert!(
            error
                .unwrap_err()
                .to_string()
                .contains("cannot change by itself")
        );
    }
}

#[test]
fn standardised_coefficients_are_those_of_a_refit_in_r() {
    let effects = run("
data: {path: data/mtcars.csv, steps: [derive: {square: wt^2}]}
models:
  square: {formula: mpg ~ wt + square + am * hp}
  product: {formula: 'mpg ~ wt + wt:hp'}
  origin: {formula: mpg ~ 0 + wt}
effects:
  square: {model: square, standardised: true}
  product: {model: product, standardised: true}
  origin: {model: origin, standardised: true}")
    .effects;
    for (name, term, want) in [
        ("square", "wt", [-0.710_071_812, 0.165_042_070, 26.0]),
        ("square", "square", [0.162_800_144, 0.066_308_721, 26.0]),
        ("square", "am", [0.038_537_121, 0.242_155_544, 26.0]),
        ("square", "am:hp", [0.068_937_541, 0.172_927_824, 26.0]),
        ("product", "wt:hp", [0.325_065_232, 0.102_238_654, 29.0]),
        ("origin", "wt", [-0.867_659_377, 0.089_292_417, 31.0]),
    ] {
        assert_estimate(&effects[name].estimates[term].value, want);
        assert_eq!(effects[name].refitted, name != "square");
    }
}

#[test]
fn the_mean_of_a_saturated_zero_inflated_model_is_the_observed_one() {
    let results = run("
data: data/salamanders.csv
models: {m: {formula: count ~ mined, family: poisson, zero_inflation: ~ mined}}
effects: {means: {model: m, means: mined}, predict: {model: m, predict: mined}}");
    // 761 salamanders in the 336 samples from sites with no mining.
    let mean = results.effects["means"].estimates["no"]
        .transformed
        .unwrap();
    assert_near(mean.estimate, 761.0 / 336.0, 1e-5);
    let predicted = results.effects["predict"].estimates["no"].value;
    assert_near(mean.conf_low, predicted.conf_low, 1e-6);
}

#[test]
fn an_interval_that_spans_a_pole_has_no_end_there() {
    let effects = run("
data: data/mtcars.csv
models:
  positive: {formula: I(1 / mpg) ~ wt}
  negative: {formula: I(1 / -mpg) ~ wt}
effects:
  positive: {model: positive, means: wt, at: {wt: [-0.3, -0.5, -9]}}
  negative: {model: negative, means: wt, at: {wt: [-0.3]}}")
    .effects;
    for (name, sign) in [("positive", 1.0), ("negative", -1.0)] {
        let row = &effects[name].estimates[0];
        let ends = [row.value.conf_low, row.value.conf_high].map(|end| sign * end.unwrap());
        let back = row.transformed.unwrap();
        assert!(ends[0] * ends[1] < 0.0);
        assert_near(back.estimate, sign / row.value.estimate.unwrap(), 1e-12);
        assert_near(back.conf_low, ends[0].max(ends[1]).recip(), 1e-12);
        assert_eq!(back.conf_high, None);
    }
    // No outcome is negative, so an estimate past the pole stands for none.
    let past = [1, 2].map(|k| effects["positive"].estimates[k].transformed.unwrap());
    assert!(past[0].estimate.is_none() && past[0].conf_low > Some(0.0));
    assert_eq!(past[1], Default::default());
}
