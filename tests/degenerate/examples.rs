//! What each kind of degenerate data gives.

use serde_json::Value;

use crate::build;

/// Twelve groups of ten rows. `y` is `2x + 1`, `b` is `x ≥ 5`, and `z` and `c` describe the groups.
fn data() -> String {
    let row = |row: usize| {
        let (g, x) = (row / 10, row % 10);
        let (y, b, z, c) = (2 * x + 1, u8::from(x >= 5), g * g % 7, g % 3 / 2);
        let (noisy, growth) = (row * row % 11 + g, (0.3 * x as f64).exp());
        format!(
            "{g},{x},{y},{b},{z},{c},{noisy},{growth},{}\n",
            ["a", "b"][g % 2]
        )
    };
    let rows: String = (0..120).map(row).collect();
    format!("g,x,y,b,z,c,noisy,growth,arm\n{rows}")
}

fn results(models: &str) -> Value {
    build(&format!("data: d.csv\nmodels: {models}"), &data()).results()
}

/// The codes of the findings about one model.
fn codes<'a>(results: &'a Value, id: &str) -> Vec<&'a str> {
    let findings = results["findings"].as_array().unwrap().iter();
    let own = findings.filter(|finding| finding["subject"] == id);
    own.map(|finding| finding["code"].as_str().unwrap())
        .collect()
}

#[test]
fn complete_separation_is_built_with_infinite_estimates() {
    for keys in [
        "formula: b ~ x + (1 | g)",
        "formula: b ~ x, standard_errors: robust",
        "formula: b ~ x + (1 | g), standard_errors: robust",
        "formula: b ~ x + (x | g), method: pql",
    ] {
        let results = results(&format!("{{m: {{family: binomial, {keys}}}}}"));
        let slope = &results["models"]["m"]["coefficients"]["x"];
        assert_eq!(slope["flag"], "plus_infinity", "{keys}");
        assert_eq!(codes(&results, "m"), ["separation"], "{keys}");
    }
}

#[test]
fn a_perfect_fit_has_its_estimates_and_no_tests() {
    for (keys, truth) in [
        ("formula: y ~ x + arm", 2.0),
        ("formula: y ~ x, standard_errors: robust", 2.0),
        ("formula: I(y / 7 + 1e6) ~ x", 2.0 / 7.0),
        ("formula: growth ~ x, family: gamma", 0.3),
        (
            "formula: I(2 ^ x) ~ x, family: poisson, overdispersion: true",
            2_f64.ln(),
        ),
    ] {
        let results = results(&format!("{{m: {{{keys}}}}}"));
        let model = &results["models"]["m"];
        let slope = &model["coefficients"]["x"];
        assert!(
            (slope["estimate"].as_f64().unwrap() - truth).abs() < 1e-7,
            "{keys}"
        );
        for absent in [
            &slope["std_error"],
            &slope["p_value"],
            &model["terms"]["x"]["p_value"],
            &model["aic"],
        ] {
            assert!(absent.is_null(), "{keys}");
        }
        assert_eq!(codes(&results, "m"), ["perfect_fit"], "{keys}");
    }
}

#[test]
fn a_robust_error_that_rests_on_exact_rows_gives_no_test() {
    let results =
        results("{m: {formula: I(1.1 + g %% 2 * noisy) ~ 0 + arm, standard_errors: robust}}");
    let coefficients = &results["models"]["m"]["coefficients"];
    assert!(
        coefficients["arma"]["estimate"].is_number() && coefficients["arma"]["p_value"].is_null()
    );
    assert!(coefficients["armb"]["p_value"].is_number());
}

#[test]
fn a_small_error_is_still_an_error() {
    let results = results("{m: {formula: I(y + 1e-10 * noisy) ~ x}, plain: {formula: noisy ~ x}}");
    let error = |id: &str| {
        results["models"][id]["coefficients"]["x"]["std_error"]
            .as_f64()
            .unwrap()
    };
    assert!((error("m") / error("plain") / 1e-10 - 1.0).abs() < 1e-3);
}

#[test]
fn groups_that_leave_no_residual_are_refused() {
    for keys in [
        "formula: y ~ x + (1 | g)",
        "formula: I(y + z) ~ x + (1 | g)",
        "formula: growth ~ x + (1 | g), family: gamma",
        "formula: I(z + 1) ~ x + (1 | g), family: gamma",
    ] {
        let built = build(&format!("data: d.csv\nmodels: {{m: {{{keys}}}}}"), &data());
        assert_eq!(built.status, Some(2), "{keys}");
        assert!(
            built.said.contains("explain the outcome exactly"),
            "{}",
            built.said
        );
    }
}

#[test]
fn a_category_that_never_varies_within_groups_has_no_finite_coefficients() {
    for method in ["auto", "laplace", "pql"] {
        let results = results(&format!(
            "{{m: {{formula: c ~ arm + (1 | g), family: binomial, method: {method}}}}}"
        ));
        let model = &results["models"]["m"];
        assert!(model["coefficients"]["(Intercept)"]["estimate"].is_null());
        assert!(model["random"]["g"]["sd"]["(Intercept)"]["estimate"].is_null());
        assert_eq!(codes(&results, "m"), ["separation", "missing_grouping"]);
    }
}

#[test]
fn copies_of_a_groups_outcome_are_found_and_the_advice_removes_them() {
    let results = results(
        "
  rows: {formula: noisy ~ x + (1 | g)}
  copies: {formula: z ~ arm}
  counts: {formula: z ~ arm, family: poisson}
  spells: {formula: 'Surv(z + 1, c) ~ arm', family: hazard}
  advised: {formula: z ~ arm, filter: row_number(g) == 1}
  varies: {formula: noisy ~ arm}",
    );
    for (id, model) in results["models"].as_object().unwrap() {
        let is_copied = ["copies", "counts", "spells"].contains(&id.as_str());
        assert_eq!(
            codes(&results, id).contains(&"missing_grouping"),
            is_copied,
            "{id}: {}",
            model["formula"]
        );
    }
    assert_eq!(results["models"]["advised"]["n_obs"], 12);
}

#[test]
fn too_many_nodes_over_all_dimensions_are_refused() {
    let spec = "data: d.csv
models:
  m: {formula: noisy ~ x + (x + b + I(x^2) + I(x^3) | g), family: poisson, method: agq, nodes: 100}";
    let built = build(spec, &data());
    assert_eq!(built.status, Some(2));
    // 15⁵ is under a million, and 16⁵ is over.
    assert!(built.said.contains("at most `nodes: 15`"), "{}", built.said);
}
