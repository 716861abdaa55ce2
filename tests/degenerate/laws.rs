//! What holds of every build, however degenerate its data.
//!
//! `TIERFIT_CASES=0..20000 cargo test --test degenerate laws` runs a longer sweep, costly cases too.

use rayon::prelude::*;
use serde_json::Value;

use crate::generate::{Case, Outcome, case};
use crate::{Built, build};

const CASES: std::ops::Range<u64> = 0..120;

/// No statistic of so few rows is honestly this large: its standard error is rounding.
const ABSURD: f64 = 1e5;

#[test]
fn a_build_ends_cleanly_and_tests_nothing_that_has_no_error() {
    let numbers: Vec<u64> = match std::env::var("TIERFIT_CASES") {
        Ok(text) => {
            let (from, to) = text.split_once("..").unwrap();
            (from.parse().unwrap()..to.parse().unwrap()).collect()
        }
        Err(_) => CASES.filter(|&number| !case(number).is_costly).collect(),
    };
    let run = |number: u64| {
        let case = case(number);
        let built = build(&case.spec, &case.data);
        let faults = faults(&case, &built);
        if !faults.is_empty() {
            let kept = built.folder.keep();
            eprintln!(
                "case {number} ({:?}, in {}): {}",
                case.outcome,
                kept.display(),
                faults.join("; ")
            );
        }
        (built.status == Some(0), faults.is_empty())
    };
    let ends: Vec<(bool, bool)> = numbers.into_par_iter().map(run).collect();
    let n_built = ends.iter().filter(|(built, _)| *built).count();
    eprintln!("{n_built} of {} specs were built", ends.len());
    assert!(ends.iter().all(|(_, lawful)| *lawful));
    assert!(3 * n_built > ends.len(), "too few specs were built");
}

fn faults(case: &Case, built: &Built) -> Vec<String> {
    if !matches!(built.status, Some(0 | 2)) || built.said.contains("panicked") {
        return vec![format!("status {:?}: {}", built.status, built.said)];
    }
    let mut faults = Vec::new();
    let pages = built.pages();
    for (name, text) in pages
        .iter()
        .chain([&("message".into(), built.said.clone())])
    {
        let mut words = text.split(|letter: char| !letter.is_alphabetic());
        faults.extend(
            words
                .find(|word| *word == "NaN")
                .map(|word| format!("{word} in {name}")),
        );
    }
    if built.status == Some(2) {
        return faults;
    }
    let results = built.results();
    visit(&results, "", &mut |path, entry| {
        let is_tested = entry["p_value"].is_number() && !path.contains("diagnostics");
        let has_no_estimate = entry.get("estimate").is_some_and(Value::is_null);
        if is_tested && (has_no_estimate || entry["flag"].is_string()) {
            faults.push(format!("{path} is tested, and has no estimate"));
        }
        // A joint statistic is a square.
        let limit = if entry.get("estimate").is_some() {
            ABSURD
        } else {
            ABSURD * ABSURD
        };
        if is_tested
            && entry["statistic"]
                .as_f64()
                .is_some_and(|statistic| statistic.abs() > limit)
        {
            faults.push(format!("{path} has the statistic {}", entry["statistic"]));
        }
        if let (Some(low), Some(high)) = (entry["conf_low"].as_f64(), entry["conf_high"].as_f64())
            && low > high
        {
            faults.push(format!("{path} has a reversed interval"));
        }
    });
    for name in untestable(case) {
        for table in ["coefficients", "population_average"] {
            let entries = results["models"]["m"][table]
                .as_object()
                .into_iter()
                .flatten();
            let tested = entries.filter(|(key, entry)| {
                key.rsplit(':').next() == Some(name) && entry["p_value"].is_number()
            });
            faults.extend(tested.map(|(key, _)| format!("{table}/{key} is tested")));
        }
    }
    faults
}

/// The coefficients of `m` that the making of the data leaves infinite, aliased or without error.
fn untestable(case: &Case) -> Vec<&'static str> {
    let has = |key: &str| case.keys.iter().any(|own| own.contains(key));
    let is_continuous = matches!(case.family, "gaussian" | "gamma");
    let is_categorical = matches!(
        case.family,
        "binomial" | "ordinal" | "multinomial" | "hazard"
    ) && !has("trials");
    match (case.outcome, case.fixed) {
        (Outcome::OfX, "x" | "x + w" | "x + f" | "x + twice")
            if is_continuous || is_categorical =>
        {
            vec!["x", "twice"]
        }
        (Outcome::OfLevel, "f" | "x + f") if is_continuous || is_categorical => vec!["fc"],
        (Outcome::FloorInOneLevel, "f" | "0 + f" | "x + f")
            if !is_continuous && case.family != "multinomial" =>
        {
            vec!["fb"]
        }
        (_, "x + twice") => vec!["twice"],
        (_, "x + same") => vec!["same"],
        _ => Vec::new(),
    }
}

/// Calls `check` with every object, and the path to it.
fn visit(value: &Value, path: &str, check: &mut impl FnMut(&str, &Value)) {
    match value {
        Value::Object(entries) => {
            check(path, value);
            for (key, entry) in entries {
                visit(entry, &format!("{path}/{key}"), check);
            }
        }
        Value::Array(entries) => entries.iter().for_each(|entry| visit(entry, path, check)),
        _ => {}
    }
}
