//! What should not matter to a mean, a slope, a prediction or a test does not.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use rand_distr::StandardNormal;
use tempfile::NamedTempFile;
use tierfit::internals::numeric::Seed;
use tierfit::internals::results::{Estimate, Results};

use crate::run;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(16),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

/// Unbalanced factors `a` and `b`, a skewed `x`, a normal `z`, groups `g`, and an outcome of each
/// kind. `hit` is the number of events in `n` trials, unless those are `as_rows`.
fn data(seed: u64, as_rows: bool) -> NamedTempFile {
    let mut rng = Seed::new(seed).rng();
    let effects: Vec<f64> = (0..8).map(|_| rng.sample(StandardNormal)).collect();
    let mut text = String::from("a,b,x,z,g,y,count,grade,hit,n\n");
    for row in 0..120 {
        let [u, z, error, other]: [f64; 4] = std::array::from_fn(|_| rng.sample(StandardNormal));
        let (a, b, g) = (row % 7 % 3, row % 5 % 2, row / 15);
        let x = (0.5 * u + 0.2 * a as f64).exp();
        let eta = 0.3 * (x * a as f64 + z + b as f64 - 1.5) + 0.7 * effects[g];
        let count = ((0.5 * (eta + error)).exp() * 3.0).floor() * f64::from(other > -0.7);
        let grade = [-0.6, 0.6]
            .iter()
            .filter(|cut| eta + 2.0 * error > **cut)
            .count();
        let chance = 1.0 / (1.0 + (-eta).exp());
        let trials: Vec<bool> = (0..2 + row % 4).map(|_| rng.random_bool(chance)).collect();
        let (a, b, y) = (["p", "q", "r"][a], ["u", "v"][b], eta + error);
        for part in trials.chunks(if as_rows { 1 } else { trials.len() }) {
            let (hit, n) = (part.iter().filter(|hit| **hit).count(), part.len());
            writeln!(
                text,
                "{a},{b},{x:.4},{z:.4},{g},{y:.4},{count},{grade},{hit},{n}"
            )
            .unwrap();
        }
    }
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

/// An outcome and the keys of its model.
const FAMILIES: [(&str, &str); 5] = [
    ("y", "family: gaussian"),
    ("hit", "family: binomial, trials: n"),
    ("count", "family: poisson, zero_inflation: '~ x'"),
    ("grade", "family: ordinal"),
    ("grade", "family: multinomial"),
];

fn model((outcome, keys): (&str, &str), terms: &str) -> String {
    let method = match outcome != "y" && terms.contains('|') {
        true => ", method: laplace",
        false => "",
    };
    format!("{{formula: '{outcome} ~ {terms}', {keys}{method}, variance_intervals: wald}}")
}

const QUESTIONS: [&str; 6] = [
    "means: [a], contrasts: reference",
    "means: [b], by: x, at: {x: [0.8, 1.7]}",
    "slope: x, by: a",
    "predict: [a], at: {x: 1.3}",
    "marginal: [x, a]",
    "slope: x",
];

fn analyse(file: &NamedTempFile, derived: &str, model: &str, questions: &[&str]) -> Results {
    let path = file.path().display();
    let mut spec = format!(
        "data: {{path: '{path}', steps: [derive: {{{derived}}}]}}\nmodels: {{m: {model}}}\neffects:\n"
    );
    for (k, question) in questions.iter().enumerate() {
        writeln!(spec, "  e{k}: {{model: m, {question}}}").unwrap();
    }
    run(&spec)
}

fn rows(results: &Results) -> impl Iterator<Item = (&String, &Estimate)> {
    let effects = results.effects.values();
    let rows = effects.flat_map(|effect| effect.estimates.iter().chain(&effect.contrasts));
    rows.map(|(key, row)| (key, &row.value))
}

#[track_caller]
fn assert_close(got: Option<f64>, want: Option<f64>, unit: f64, what: &str) {
    let gap = (got.unwrap_or(0.0) - want.unwrap_or(0.0)).abs();
    assert!(
        got.is_some() == want.is_some() && gap <= 2e-3 * unit + 1e-9,
        "{what}: got {got:?}, want {want:?}"
    );
}

/// The same effects, R² and tests. `terms` pairs the second model's names with the first's.
#[track_caller]
fn assert_same(got: &Results, want: &Results, terms: &[(&str, &str)], has_intercept: bool) {
    let formula = &got.models[0].formula;
    assert_eq!(rows(got).count(), rows(want).count());
    for ((key, got), (_, want)) in rows(got).zip(rows(want)) {
        let (unit, what) = (want.std_error.unwrap_or(0.0), format!("{formula}, {key}"));
        assert_close(got.estimate, want.estimate, unit, &what);
        assert_close(got.std_error, want.std_error, unit, &what);
    }
    let (got, want) = (&got.models[0], &want.models[0]);
    if has_intercept {
        assert_close(got.r_squared, want.r_squared, 0.1, formula);
        assert_close(
            got.r_squared_marginal,
            want.r_squared_marginal,
            0.1,
            formula,
        );
    }
    for (own, other) in terms {
        let (got, want) = (got.terms[*own].test, want.terms[*other].test);
        let what = format!("{formula}, the test of {own}");
        assert_eq!(got.df, want.df, "{what}");
        assert_close(
            got.statistic,
            want.statistic,
            1.0 + want.statistic.unwrap(),
            &what,
        );
        assert_close(got.p_value, want.p_value, 0.5, &what);
    }
}

/// Expressions in `x` that are defined for every positive `x`, and have no jump at 0.8, 1.3 or 1.7.
fn expression() -> impl Strategy<Value = String> {
    let leaf = select(vec![
        "x",
        "x * z",
        "scale(x)",
        "x - mean(x)",
        "log(x)",
        "sqrt(x)",
    ]);
    leaf.prop_map(String::from)
        .prop_recursive(2, 4, 2, |inner| {
            let of_one = select(vec![
                "sin(#)",
                "cos(#)",
                "asinh(#)",
                "plogis(#)",
                "(#)^2",
                "exp(-abs(#))",
                "-(#) / 3",
                "log1p((#)^2)",
                "log(2 + sin(#), 3)",
                "log2(2 + cos(#))",
                "log10(2 + sin(#))",
                "asin(sin(#) / 2)",
                "atanh(cos(#) / 2)",
                "qlogis(0.5 + sin(#) / 3)",
                "2^sin(#)",
                "pmax(#, 0.37)",
                "pmin(#, 1.1)",
                "(#) %% 0.91",
                "(#) + round(x)",
            ]);
            let of_two = select(vec![
                "(#) * (@)",
                "(#) + 2 * (@)",
                "(#) / (2 + cos(@))",
                "ifelse(x > 1.1, #, @)",
            ]);
            prop_oneof![
                (of_one, inner.clone()).prop_map(|(outer, x)| outer.replace('#', &x)),
                (of_two, inner.clone(), inner)
                    .prop_map(|(outer, x, y)| outer.replace('#', &x).replace('@', &y)),
            ]
        })
}

proptest! {
    #![proptest_config(config(8))]

    #[test]
    fn formulas_that_span_the_same_columns_agree(
        seed in 0..1000_u64,
        family in select(&FAMILIES[..]),
        number in select(vec!["x", "log(x)", "I(x^2)", "I(x * z)"]),
        rest in select(vec!["b", "b * z", "b + (1 | g)"]),
    ) {
        prop_assume!(!(family.1.contains("multinomial") && rest.contains('|')));
        let file = data(seed, false);
        let derived = format!("other: 'relevel(a, \"r\")', w: {number}, far: 2000 - 60 * w");
        let fit = |terms: String| {
            analyse(&file, &derived, &model(family, &format!("{terms} + {rest}")), &QUESTIONS)
        };
        let (want, product) = (fit(format!("a * {number}")), format!("a:{number}"));
        let margins = [("a", "a"), ("b", "b")];
        assert_same(&fit(format!("a / {number}")), &want, &margins, true);
        if !family.1.contains("ordinal") {
            assert_same(&fit(format!("0 + a + a:{number}")), &want, &margins, false);
        }
        let terms = [("other", "a"), ("w", number), ("other:w", &product), ("b", "b")];
        assert_same(&fit("other * w".into()), &want, &terms, true);
        let terms = [("a", "a"), ("far", number), ("a:far", &product)];
        assert_same(&fit("a * far".into()), &want, &terms, true);
    }

    #[test]
    fn every_way_to_write_a_square_agrees(seed in 0..1000_u64, family in select(&FAMILIES[..])) {
        let file = data(seed, false);
        let derived = "square: x^2, c: 12 * center(x), c2: c * c";
        let fit = |terms: &str| analyse(&file, derived, &model(family, terms), &QUESTIONS);
        let want = fit("a * (x + I(x^2)) + b");
        let terms = [("a", "a"), ("x", "x"), ("square", "I(x^2)"), ("a:x", "a:x")];
        assert_same(&fit("a * (x + square) + b"), &want, &terms, true);
        let terms = [("a", "a"), ("c", "x"), ("c2", "I(x^2)"), ("a:c", "a:x")];
        assert_same(&fit("a * (c + c2) + b"), &want, &terms, true);
        assert_same(&fit("a * poly(x, 2) + b"), &want, &[("a", "a")], true);
        assert_same(&fit("a * poly(x, 2, raw = TRUE) + b"), &want, &[("a", "a")], true);
    }

    #[test]
    fn trials_agree_with_rows(
        seed in 0..1000_u64,
        terms in select(vec!["a * x + b", "a * log(x) + b + (1 | g)", "a + x * b + (0 + z | g)"]),
    ) {
        let questions = [&QUESTIONS[..], &["standardised: true"]].concat();
        let fit = |as_rows| {
            analyse(&data(seed, as_rows), "w: x", &model(FAMILIES[1], terms), &questions)
        };
        let (trials, rows) = (fit(false), fit(true));
        assert_same(&trials, &rows, &[("a", "a"), ("b", "b")], true);
        assert_close(trials.models[0].icc, rows.models[0].icc, 0.1, "the ICC");
    }

    #[test]
    fn an_interval_leaves_out_zero_exactly_when_its_test_rejects(
        seed in 0..1000_u64,
        confidence in 0.5..0.99,
        family in select(&FAMILIES[..2]),
    ) {
        let file = data(seed, false);
        let bootstrap = "intervals: bootstrap, replicates: 60";
        let results = run(&format!("
data: '{}'
confidence: {confidence}
models: {{m: {}}}
effects:
  tukey: {{model: m, means: [a, b], contrasts: pairwise}}
  first: {{model: m, predict: [a, b], contrasts: reference}}
  named: {{model: m, slope: x, by: a, contrasts: {{one: {{p: 1, q: -1}}, two: {{p: 2, r: -1}}}}}}
  refits: {{model: m, slope: x, by: [a, b], contrasts: reference, {bootstrap}}}
  pairs: {{model: m, means: a, contrasts: pairwise, {bootstrap}}}",
            file.path().display(),
            model(family, "a * b * x")
        ));
        let coefficients = results.models[0].coefficients.iter().map(|(key, it)| (key, &it.value));
        for (key, value) in rows(&results).chain(coefficients) {
            let is_clear = value.conf_low.is_some_and(|low| low > 0.0)
                || value.conf_high.is_some_and(|high| high < 0.0);
            let rejects = value.p_value.map(|p| p < 1.0 - confidence);
            prop_assert!(rejects.is_none_or(|rejects| rejects == is_clear), "{key}: {value:?}");
        }
    }
}

proptest! {
    #![proptest_config(config(30))]

    #[test]
    fn derivatives_match_differences_inline_and_derived(
        expression in expression(),
        family in select(&FAMILIES[..]),
        shape in select(vec!["a * #", "poly(#, 2) + a", "# + offset(x / 4) + (0 + # | g)"]),
    ) {
        let has_groups = shape.contains('|');
        prop_assume!(!(has_groups && family.1.contains("multinomial")));
        let questions = [
            "slope: x, at: {x: 1.3}",
            "means: x, at: {x: [1.2999, 1.3001]}, contrasts: reference",
            "marginal: x, at: {x: 1.3}",
            "predict: x, at: {x: [1.2999, 1.3001]}, contrasts: reference",
        ];
        let (file, derived) = (data(1, false), format!("w: '{expression}'"));
        let fit = |number: &str| {
            analyse(&file, &derived, &model(family, &shape.replace('#', number)), &questions)
        };
        let inline = fit(&format!("I({expression})"));
        for k in [0, 2] {
            let rises = inline.effects[k + 1].contrasts.values();
            for (slope, rise) in inline.effects[k].estimates.values().zip(rises) {
                let (slope, rise) = (slope.value, rise.value);
                let unit = slope.std_error.unwrap_or(0.0) + slope.estimate.unwrap().abs();
                assert_close(slope.estimate, rise.estimate.map(|it| it / 2e-4), unit, "slope");
            }
        }
        assert_same(&fit("w"), &inline, &[], true);
    }
}
