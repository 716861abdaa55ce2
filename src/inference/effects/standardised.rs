//! The coefficients that the model would have with each numeric variable at mean 0 and deviation 1.
//!
//! A variable is `x = m + s·z`. Multiplying out each column gives a sum of columns in the `z`, so no
//! refit is needed, and a main effect under an interaction is that at the other variable's mean.

use indexmap::IndexMap;

use crate::Result;
use crate::design::{ColumnLayout, Contrasts, Design, Layout, Moments, Part, TermLayout};
use crate::inference::description::Meanings;
use crate::inference::{Estimator, Fitted};
use crate::results::effects::Row;
use crate::spec::FamilyName;

pub(super) fn coefficients(
    fitted: &Fitted,
    estimator: &Estimator<'_>,
    ratios: bool,
) -> Result<IndexMap<String, Row>> {
    let (design, matrices) = (&fitted.design, &fitted.design.matrices);
    let columns = &design.fixed.columns;
    let mut moments: IndexMap<(usize, usize), Moments> = IndexMap::new();
    let place = |part: &Part| (part.variable, part.index);
    for part in columns.iter().flat_map(|column| &column.parts) {
        if design.variables[part.variable].levels().is_none() && !moments.contains_key(&place(part))
        {
            moments.insert(place(part), moments_of(design, *part)?);
        }
    }
    let unit = match matrices.family.name {
        FamilyName::Gaussian => {
            Moments::of(&matrices.outcome, matrices.frequencies.as_deref()).deviation
        }
        _ => 1.0,
    };
    let weight = |from: &ColumnLayout, to: &ColumnLayout| {
        let is_in = |column: &ColumnLayout, part: &Part| {
            column.parts.iter().any(|own| place(own) == place(part))
        };
        let share = |part: &Part| match (moments.get(&place(part)), is_in(to, part)) {
            (Some(moments), true) => moments.deviation,
            (Some(moments), false) => moments.mean,
            (None, kept) => f64::from(kept),
        };
        f64::from(to.parts.iter().all(|part| is_in(from, part)))
            * from.parts.iter().map(share).product::<f64>()
            / unit
    };
    let smooths = fitted
        .spec
        .formula
        .smooths
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>();
    let named = Meanings::new(design)
        .by_equation(&design.fixed)
        .into_iter()
        .enumerate();
    let wanted = named.filter(|(index, (_, meaning))| {
        let is_baseline = design.periods.is_some() && columns[index % columns.len()].term == 0;
        !meaning.variables.is_empty() && !is_baseline && !smooths.contains(&meaning.term)
    });
    let rows = wanted.map(|(index, (name, meaning))| {
        let own = index % columns.len();
        let mut weights = vec![0.0; index - own];
        weights.extend(columns.iter().map(|from| weight(from, &columns[own])));
        let quantity = estimator.linear(&weights);
        let value = match weights.iter().filter(|weight| **weight != 0.0).count() {
            0 | 1 => estimator.estimate_as(fitted.fit.states[index], &quantity),
            _ => estimator.estimate(&quantity),
        };
        let transformed = ratios.then(|| value.map(f64::exp));
        (
            name,
            Row {
                value,
                transformed,
                category: meaning.equation.clone(),
                of: Some(meaning),
                ..Row::default()
            },
        )
    });
    Ok(rows.collect())
}

fn moments_of(design: &Design, part: Part) -> Result<Moments> {
    let layout = Layout {
        columns: vec![ColumnLayout {
            name: String::new(),
            term: 0,
            parts: vec![part],
        }],
        terms: vec![TermLayout {
            label: String::new(),
            variables: vec![part.variable],
            columns: 0..1,
        }],
    };
    let values = design.columns(&layout, &design.frame, Contrasts::Treatment)?;
    Ok(Moments::of(
        values.as_slice(),
        design.matrices.frequencies.as_deref(),
    ))
}
