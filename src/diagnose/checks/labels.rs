//! Whether one label stands for different groups, as class 1 does in each school.
//!
//! The labels alone cannot tell that from true crossing. The outcome can: if they are reused, rows
//! that share both labels are still alike once the model has allowed for each.

use std::collections::HashMap;

use crate::diagnose::Case;
use crate::diagnose::ledger::{Departure, Ledger, warning_if};
use crate::diagnose::predictors::Values;
use crate::diagnose::statistics::Anova;
use crate::results::Code;
use crate::spec::{CheckName, StandardErrors};

/// The share of the residual variance that lies between the combinations.
const LARGE: f64 = 0.1;

pub(super) fn check(case: &Case<'_>, ledger: &mut Ledger<'_>) {
    let (groupings, nesting) = (&case.fitted.design.matrices.groupings, &case.nesting);
    let mut departures = Vec::new();
    for (position, &index) in nesting.order.iter().enumerate() {
        let grouping = &groupings[index];
        let crossed = nesting.order[position + 1..]
            .iter()
            .filter(|&&other| !nesting.outer[other].contains(&index));
        let crossed = crossed.map(|&other| (&groupings[other].name, &groupings[other].codes, true));
        let factors = case
            .predictors
            .iter()
            .filter_map(|predictor| match &predictor.values {
                Values::Levels(codes) => Some((&predictor.term.label, codes, false)),
                Values::Numbers(_) => None,
            });
        for (other, codes, is_grouping) in crossed.chain(factors) {
            let mut cells = HashMap::new();
            let mut cell = |row: usize| {
                let next = cells.len();
                *cells
                    .entry(u64::from(grouping.codes[row]) << 32 | u64::from(codes[row]))
                    .or_insert(next)
            };
            let values = case.residuals.rows.iter().zip(&case.residuals.values);
            let anova = Anova::of(values.map(|(&row, &value)| (cell(row), value)), 2);
            // With no more combinations than groups, the labels do not recur.
            departures.extend(anova.filter(|_| cells.len() > nesting.n_groups(index)).map(
                |anova| Departure {
                    about: format!("{}:{other}", grouping.name),
                    size: anova.between / (anova.between + anova.within),
                    p_value: anova.p_value,
                    detail: (&grouping.name, other, is_grouping),
                },
            ));
        }
    }
    let Some(found) = Departure::worst(departures) else {
        return;
    };
    let (grouping, other, is_grouping) = found.detail;
    let remedy = match is_grouping {
        true => format!(
            "If one lies within the other, write `(1 | {other}/{grouping})` or the reverse; if they do cross, add `(1 | {other}:{grouping})`."
        ),
        false => format!(
            "If each `{other}` has groups of its own, write `(1 | {other}:{grouping})`; if not, let its effect vary, with `({other} | {grouping})`."
        ),
    };
    let is_robust = case.fitted.spec.standard_errors == StandardErrors::Robust;
    let meaning = if is_robust {
        "The variance components then miss a level."
    } else {
        "Standard errors are then too small."
    };
    let message = format!(
        "The labels of `{grouping}` recur under `{other}`, and rows that share both are more alike than the model \
         allows: {:.0}% of the residual variance lies between those combinations. {meaning} {remedy}",
        100.0 * found.size
    );
    let remark = (Code::MissingGrouping, warning_if(!is_robust), message);
    ledger.enter(
        CheckName::Labels,
        &found,
        found.exceeds(LARGE).then_some(remark),
    );
}
