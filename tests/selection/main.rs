//! Selections, smooths and trees, from a spec to its results.
//!
//! Reference values are from R 4.2 with mgcv 1.8 and rpart 4.1, unless a test derives them.

mod criteria;
mod derived;
mod flexible;
mod meanings;
mod outcome_scale;
mod ratio_tests;
mod refusals;
mod validation;

use std::path::Path;

use tierfit::internals::build::{Analysis, Plan, Timings};
use tierfit::internals::fit::Executor;
use tierfit::internals::results::selection::Selection;
use tierfit::internals::results::{Code, Results};
use tierfit::internals::spec::Spec;

/// The plan of a spec whose data is in `analyses/`.
fn plan(spec: &str) -> tierfit::Result<Plan> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("analyses/test.yaml");
    Plan::new(Spec::parse(&file, spec)?, &Timings::default())
}

fn results(spec: &str) -> Results {
    let plan = plan(spec).unwrap();
    Analysis::run(&plan, &Executor::default(), &Timings::default())
        .unwrap()
        .results
}

/// The results of some models and one selection, `s`. `data` is a file's stem, or the key's value.
fn analyse(data: &str, models: &str, selection: &str) -> Results {
    results(&spec(data, models, selection))
}

fn spec(data: &str, models: &str, selection: &str) -> String {
    let data = if data.starts_with('{') {
        data.to_owned()
    } else {
        format!("data/{data}.csv")
    };
    format!("data: {data}\nmodels: {{{models}}}\nselection: {{s: {{{selection}}}}}")
}

fn select(data: &str, models: &str, selection: &str) -> Selection {
    analyse(data, models, selection).selection["s"].clone()
}

fn has_finding(results: &Results, code: Code) -> bool {
    results
        .findings
        .iter()
        .any(|finding| finding.code == code && finding.is_about("selection", "s"))
}

#[track_caller]
fn assert_near(got: impl Into<Option<f64>>, wanted: f64, tolerance: f64) {
    let got = got.into().unwrap();
    assert!(
        (got - wanted).abs() <= tolerance * wanted.abs(),
        "{got} for {wanted}"
    );
}
