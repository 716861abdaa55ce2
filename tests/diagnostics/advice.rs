//! Every remedy that a finding proposes builds, and clears that finding.

use tierfit::internals::results::{Results, Severity};

use crate::faults::simulated_data;
use crate::{QUICK, message, run, warnings};

/// The inside of a flow mapping, with a remedy's keys written over its own.
fn edited(model: &str, remedy: &serde_json::Map<String, serde_json::Value>) -> String {
    let mut keys: serde_json::Map<_, _> = serde_yaml::from_str(&format!("{{{model}}}")).unwrap();
    keys.extend(remedy.clone());
    keys.retain(|_, value| !value.is_null());
    let pairs = keys.iter().map(|(key, value)| format!("{key}: {value}"));
    Vec::from_iter(pairs).join(", ")
}

/// Runs a model, makes each proposed edit in place, and checks that its finding goes.
#[track_caller]
fn follow_advice(data: &str, model: &str) -> Results {
    let results = run(data, model, QUICK);
    for finding in &results.findings {
        for remedy in &finding.remedies {
            let model = edited(model, remedy);
            let sampled = match model.contains("bayes") {
                true => format!("{model}, sampler: {{chains: 2, warmup: 30, draws: 100}}"),
                false => model,
            };
            let after = run(data, &sampled, QUICK);
            let remains = after.findings.iter().find(|other| {
                let is_allowed_for = remedy
                    .get("standard_errors")
                    .is_some_and(|own| own == "robust");
                other.code == finding.code && !(is_allowed_for && other.severity == Severity::Note)
            });
            assert_eq!(remains, None, "{sampled}");
        }
    }
    results
}

fn remedies(results: &Results, code: &str) -> String {
    let found = results
        .findings
        .iter()
        .find(|each| each.code.name() == code);
    serde_json::to_string(&found.expect(code).remedies).unwrap()
}

#[test]
fn each_kind_of_warning_has_a_remedy_that_works() {
    for (data, model, code, wanted) in [
        (
            "co2",
            "formula: uptake ~ Type * conc + (1 | Plant)",
            "curvature",
            "I(conc^2)",
        ),
        ("mcycle", "formula: accel ~ times", "curvature", "s(times)"),
        (
            "mcycle",
            "formula: accel ~ s(times)",
            "unequal_variance",
            "[]",
        ),
        (
            "warpbreaks",
            "formula: breaks ~ wool + tension, family: poisson",
            "overdispersion",
            "negative_binomial",
        ),
        (
            "cbpp",
            "formula: incidence ~ period, family: binomial, trials: size",
            "overdispersion",
            "overdispersion",
        ),
        (
            "salamanders",
            "formula: count ~ spp + mined, family: poisson",
            "excess_zeros",
            "negative_binomial",
        ),
        (
            "salamanders",
            "formula: count ~ mined, method: reml",
            "non_normal_residuals",
            "\"method\":null",
        ),
        (
            "pastes",
            "formula: strength ~ (1 | batch) + (1 | cask)",
            "few_groups",
            "batch:cask",
        ),
        (
            "pastes",
            "formula: strength ~ cask + (1 | batch)",
            "missing_grouping",
            "batch:cask",
        ),
        (
            "mtcars",
            "formula: mpg ~ wt + (1 | cyl), df: kenward_roger",
            "few_groups",
            "factor(cyl)",
        ),
        (
            "mtcars",
            "formula: mpg ~ wt + hp + I(2 * wt)",
            "aliased_term",
            "mpg ~ wt + hp\"",
        ),
        (
            "co2",
            "formula: uptake ~ Type + Plant",
            "aliased_term",
            "Type + (1 | Plant)",
        ),
        (
            "co2",
            "formula: uptake ~ Plant + Type",
            "aliased_term",
            "Type + (1 | Plant)",
        ),
        (
            "mtcars",
            "formula: am ~ factor(gear), family: binomial, standard_errors: model",
            "separation",
            "bayes",
        ),
        (
            "co2",
            "formula: uptake ~ Type + log(conc) + (log(conc) | Plant)",
            "singular_fit",
            "bayes",
        ),
    ] {
        let results = follow_advice(&format!("path: data/{data}.csv"), model);
        let found = remedies(&results, code);
        assert!(found.contains(wanted), "{model}: {found}");
    }
}

#[test]
fn advice_suits_the_data_and_the_model() {
    let mixed = "formula: y ~ x + w + (1 | g)";
    for (y, model, code, wanted, unwanted) in [
        (
            "exp(x / 2 + b / 2 + e)",
            mixed,
            "non_normal_residuals",
            "log(y)",
            "remove",
        ),
        (
            "ifelse(u < 0.1, 0, (3 + x + e)^2)",
            mixed,
            "unequal_variance",
            "robust",
            "log(",
        ),
        (
            "exp(x / 2 + b / 2 + e) - 1",
            mixed,
            "non_normal_residuals",
            "",
            "log(",
        ),
        (
            "ifelse(u < plogis(x - 2), 1, 0)",
            mixed,
            "non_normal_residuals",
            "binomial",
            "sqrt",
        ),
        (
            "x^2 + w^2 + b / 2 + e",
            mixed,
            "curvature",
            ", and add `I(",
            "log(",
        ),
        (
            "b + e * ifelse(x > 0, 3, 1)",
            "formula: y ~ x + (1 | g), df: kenward_roger",
            "unequal_variance",
            "remove `df`",
            "weights",
        ),
        (
            "u < plogis(x + 4 * b - 1)",
            "formula: y ~ x + (1 | g), family: binomial, method: agq, nodes: 1",
            "coarse_approximation",
            "remove `nodes`",
            "bayes",
        ),
    ] {
        let size = if code == "coarse_approximation" {
            [150, 2]
        } else {
            [30, 8]
        };
        let (_folder, data) = simulated_data(size, y);
        let results = follow_advice(&data, model);
        let message = message(&results, code);
        assert!(
            message.contains(wanted) && !message.contains(unwanted),
            "{y}: {message}"
        );
    }
}

#[test]
fn a_grouping_that_has_predictors_of_its_own_is_not_made_fixed() {
    let data =
        "path: data/co2.csv, steps: [filter: 'Plant %in% c(\"Qn1\", \"Qn2\", \"Mn1\", \"Mn2\")']";
    let results = run(
        data,
        "formula: uptake ~ Type + factor(conc) + (1 | Plant)",
        QUICK,
    );
    assert_eq!(remedies(&results, "few_groups"), "[]");
}

#[test]
fn groups_that_are_lost_whole_are_counted() {
    let with = |lacking: &str, filter: &str| {
        let data = format!(
            "path: data/sleepstudy.csv, steps: [derive: {{x: 'ifelse({lacking}, NA, Days)'}}]"
        );
        run(
            &data,
            &format!("formula: Reaction ~ x + (1 | Subject){filter}"),
            QUICK,
        )
    };
    let two = with("Subject < 310 | Days == 9", "");
    assert!(message(&two, "rows_dropped").contains("2 of the 18 groups of `Subject`"));
    assert_eq!(two.models["m"].rows.lost_groups["Subject"], 2);
    let filtered = with("Subject < 310", ", filter: Subject > 308");
    assert!(message(&filtered, "rows_dropped").contains("1 of the 17 groups"));
    assert!(!message(&with("Days == 9", ""), "rows_dropped").contains("groups"));
    // Five short groups are few of the rows, and many of the groups.
    let short = with("Subject < 332", ", filter: Subject > 331 | Days == 0");
    assert!(warnings(&short).contains(&"rows_dropped"));
}
