//! The one outcome that all the models predict, and the predictors that would give it away.

use crate::data::Table;
use crate::design::Design;
use crate::formula::Expr;
use crate::select::candidates::{Candidate, Candidates};
use crate::{Error, Result};

/// What one model's predictions are set against.
pub(super) struct Target {
    /// Each row's outcome on its own scale, unless it is one of several named categories.
    pub(super) numbers: Option<Vec<f64>>,
    /// The number that each category stands for, where the outcome is one.
    pub(super) category_numbers: Option<Vec<f64>>,
}

impl Target {
    fn of(design: &Design) -> Self {
        let (response, outcome) = (&design.response, &design.matrices.outcome);
        if response.categories.is_empty() {
            let values = response
                .transform
                .as_ref()
                .map_or(outcome, |transform| &transform.values);
            return Self {
                numbers: Some(values.clone()),
                category_numbers: None,
            };
        }
        let parsed: Option<Vec<f64>> = response
            .categories
            .iter()
            .map(|name| name.parse().ok().filter(|number: &f64| number.is_finite()))
            .collect();
        let category_numbers = parsed.or((response.categories.len() == 2).then(|| vec![0.0, 1.0]));
        let numbers = category_numbers
            .as_ref()
            .map(|numbers| outcome.iter().map(|&code| numbers[code as usize]).collect());
        Self {
            numbers,
            category_numbers,
        }
    }
}

pub(super) fn is_continuous(design: &Design) -> bool {
    design.matrices.family.is_continuous()
}

/// Each candidate's target, if all are of one outcome.
pub(super) fn targets(candidates: &Candidates) -> Result<Vec<Target>> {
    let targets: Vec<Target> = candidates
        .members
        .iter()
        .map(|candidate| Target::of(&candidate.design))
        .collect();
    let (first, design) = (&candidates.members[0], candidates.design());
    for (other, target) in candidates.members.iter().zip(&targets).skip(1) {
        let labels = |design: &'_ Design| -> Vec<Option<String>> {
            design
                .matrices
                .outcome
                .iter()
                .map(|&code| design.response.categories.get(code as usize).cloned())
                .collect()
        };
        let is_same = (target.numbers.is_some() && target.numbers == targets[0].numbers)
            || (!design.response.categories.is_empty() && labels(design) == labels(&other.design));
        if !is_same {
            return Err(Error::new(format!(
                "`{}` predicts `{}` and `{}` predicts `{}`, which are different outcomes",
                first.id, design.response.name, other.id, other.design.response.name
            ))
            .help("compare models of one outcome, and write any transformation of it in the formula, as in `log(y) ~ x`")
            .about("compare"));
        }
        if (0..design.matrices.n_rows())
            .any(|row| design.matrices.frequency(row) != other.design.matrices.frequency(row))
        {
            return Err(Error::new(format!(
                "`{}` and `{}` count their rows with different frequencies",
                first.id, other.id
            ))
            .help("give them the same `weights`")
            .about("compare"));
        }
    }
    Ok(targets)
}

/// The columns of the file that some columns come from, in order.
fn origins<'a>(table: &'a Table, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let of_one = |name: &'a str| {
        let sources = table.derived_from(name).iter().map(String::as_str);
        // A column that was derived in place is among its own sources.
        let is_original = |source: &&str| {
            table.derived_from(source).is_empty()
                || table.derived_from(source).iter().any(|own| own == source)
        };
        table
            .resolve(name)
            .into_iter()
            .chain(sources)
            .filter(is_original)
    };
    names.into_iter().flat_map(of_one).collect()
}

/// Refuses a predictor that was computed from the outcome, and so knows the held-out values.
///
/// An outcome such as `post - pre` may have `pre` as a predictor. What gives it away is a column
/// that comes from all of its columns, or is derived from the first.
pub(super) fn check_leaks(candidate: &Candidate, table: &Table) -> Result<()> {
    let model = &candidate.spec;
    let Some(whole) = &model.formula.response else {
        return Ok(());
    };
    let outcome: &Expr = match (whole.as_call("cbind"), whole.as_call("Surv")) {
        (Some([events, ..]), _) => &events.value,
        (_, Some([.., status])) => &status.value,
        _ => whole,
    };
    let secrets = origins(table, outcome.columns());
    let expressions = model
        .formulas()
        .flat_map(|formula| formula.predictors())
        .map(|expr| (expr.to_string(), expr.columns()));
    let keyed = model
        .exposure
        .iter()
        .map(|name| (name.clone(), vec![name.as_str()]));
    for (predictor, columns) in expressions.chain(keyed) {
        let known = origins(table, columns.iter().copied());
        let derived = origins(
            table,
            columns
                .into_iter()
                .filter(|name| !table.derived_from(name).is_empty()),
        );
        if secrets.first().is_some_and(|first| {
            derived.contains(first) || secrets.iter().all(|secret| known.contains(secret))
        }) {
            return Err(Error::new(format!(
                "`{predictor}` in `{}` is derived from the outcome `{outcome}`, so it would give the held-out values away", candidate.id
            ))
            .help("remove it from the model"));
        }
    }
    Ok(())
}
