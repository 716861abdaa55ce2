//! The changes that a reviewer must see: those that would alter a sentence of the paper.

use serde_json::Value;

use super::text::shown;
use super::{is_estimate, keys_of_both, members};
use crate::family::ModelPart;

/// The collections of estimates that are read against zero, and what one of their members is called.
const TESTED: [(&str, &str); 5] = [
    ("coefficients", ""),
    ("population_average", "the population-average "),
    ("average", "the averaged "),
    ("estimates", ""),
    ("contrasts", "the contrast "),
];

pub(super) fn changes(old: &Value, new: &Value) -> Vec<String> {
    let mut sentences = Vec::new();
    let alphas = [old, new].map(|results| 1.0 - results["confidence"].as_f64().unwrap_or(0.95));
    for (section, noun) in [
        ("selection", "Selection"),
        ("models", "Model"),
        ("effects", "Effect"),
    ] {
        for id in keys_of_both(&old[section], &new[section]) {
            match (old[section].get(id), new[section].get(id)) {
                (Some(old), Some(new)) => {
                    let clauses = within(old, new, alphas).into_iter();
                    sentences.extend(clauses.map(|clause| format!("{noun} `{id}`: {clause}.")));
                }
                (None, _) => sentences.push(format!("{noun} `{id}` is new.")),
                (_, None) => sentences.push(format!("{noun} `{id}` is gone.")),
            }
        }
    }
    for finding in warnings_not_in(new, old) {
        let [code, subject, message] =
            ["code", "subject", "message"].map(|key| finding[key].as_str().unwrap_or(""));
        sentences.push(format!("New warning `{code}` about `{subject}`: {message}"));
    }
    for finding in warnings_not_in(old, new) {
        let [code, subject] = ["code", "subject"].map(|key| finding[key].as_str().unwrap_or(""));
        sentences.push(format!("The warning `{code}` about `{subject}` is gone."));
    }
    sentences
}

/// What changed in one model, selection or effect.
fn within(old: &Value, new: &Value, alphas: [f64; 2]) -> Vec<String> {
    let mut clauses = Vec::new();
    let choices = [
        (&old["best"], &new["best"], "best model"),
        (&old["formula"], &new["formula"], "formula"),
        (&old["family"], &new["family"], "family"),
        (&old["link"], &new["link"], "link"),
        (
            &old["outcome"]["event"],
            &new["outcome"]["event"],
            "modelled event",
        ),
        (
            &old["outcome"]["reference"],
            &new["outcome"]["reference"],
            "reference category",
        ),
    ];
    let choices = choices.map(|(before, after, what)| (before, after, what.to_owned()));
    let references = members(&new["references"]).map(|(factor, level)| {
        (
            &old["references"][factor],
            level,
            format!("reference level of `{factor}`"),
        )
    });
    for (before, after, what) in choices.into_iter().chain(references) {
        if let Some((before, after)) = before.as_str().zip(after.as_str()).filter(|(a, b)| a != b) {
            clauses.push(format!("the {what} is now `{after}`, and was `{before}`"));
        }
    }
    let parts = ModelPart::OTHERS.map(|it| {
        (
            it.key(),
            format!("the {} term ", it.key().replace('_', "-")),
        )
    });
    let parts = parts.iter().map(|(key, article)| (*key, article.as_str()));
    for (collection, article) in TESTED.into_iter().chain(parts) {
        let (old, new) = (&old[collection], &new[collection]);
        for (name, after) in
            members(new).filter(|(name, after)| is_estimate(after) && is_estimate(&old[name]))
        {
            if let Some(change) = of_estimate(&old[name], after) {
                let (before, after) = shown(&old[name], after);
                clauses.push(format!(
                    "{article}`{name}` {change}, going from {before} to {after}"
                ));
            }
        }
    }
    // A term with one column has been dealt with as a coefficient.
    for (name, after) in members(&new["terms"]).filter(|(_, test)| test["df"] != 1) {
        let change = of_test(&old["terms"][name], after, alphas);
        clauses.extend(change.map(|change| format!("the joint test of `{name}` {change}")));
    }
    for (name, after) in members(&new["models"]) {
        let change = of_test(&old["models"][name], after, alphas);
        clauses.extend(change.map(|change| format!("the test of `{name}` {change}")));
    }
    clauses
}

fn of_estimate(old: &Value, new: &Value) -> Option<String> {
    let (before, after) = match (old["estimate"].as_f64(), new["estimate"].as_f64()) {
        (Some(before), Some(after)) => (before, after),
        (Some(_), None) => return Some("no longer has an estimate".to_owned()),
        (None, Some(_)) => return Some("now has an estimate".to_owned()),
        (None, None) => return None,
    };
    let excludes_zero = |estimate: &Value| {
        Some(estimate["conf_low"].as_f64()? > 0.0 || estimate["conf_high"].as_f64()? < 0.0)
    };
    let interval = match (excludes_zero(old), excludes_zero(new)) {
        (Some(true), Some(false)) => Some("now has an interval that includes zero"),
        (Some(false), Some(true)) => Some("now has an interval that excludes zero"),
        _ => None,
    };
    // In a balanced design an estimate can be zero but for rounding, and then it has no sign.
    let rounding = 1e-8 * new["std_error"].as_f64().unwrap_or(0.0);
    let sign =
        (before.min(after) < -rounding && before.max(after) > rounding).then_some("changed sign");
    let changes: Vec<&str> = sign.into_iter().chain(interval).collect();
    (!changes.is_empty()).then(|| changes.join(" and "))
}

fn of_test(old: &Value, new: &Value, alphas: [f64; 2]) -> Option<String> {
    let (was, is) = (
        old["p_value"].as_f64()? < alphas[0],
        new["p_value"].as_f64()? < alphas[1],
    );
    let (before, after) = shown(&old["p_value"], &new["p_value"]);
    let verdict = if is { "is now" } else { "is no longer" };
    (was != is).then(|| format!("{verdict} significant, with p going from {before} to {after}"))
}

/// The warnings of one set of results, beyond those of the same code and subject in the other.
fn warnings_not_in<'a>(results: &'a Value, other: &'a Value) -> Vec<&'a Value> {
    let warnings = |results: &'a Value| {
        let findings = results["findings"].as_array().into_iter().flatten();
        findings
            .filter(|finding| finding["severity"] == "warning")
            .collect::<Vec<_>>()
    };
    let (mut unmatched, mut others) = (warnings(results), warnings(other));
    // Equal messages are paired first, so that the one that is new is the one that is shown.
    for keys in [&["code", "subject", "message"][..], &["code", "subject"]] {
        unmatched.retain(|finding| {
            let twin = others
                .iter()
                .position(|other| keys.iter().all(|key| other[key] == finding[key]));
            twin.map(|position| others.remove(position)).is_none()
        });
    }
    unmatched
}
