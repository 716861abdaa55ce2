//! A model's formula, as R's packages take it.

use super::syntax::{expression, name, text, texts};
use crate::data::Column;
use crate::formula::{Expr, Parts, RandomTerm, Term};
use crate::inference::Fitted;

/// The formula in R's terms. `lines` gets whatever must be done to the rows first.
pub(super) fn formula(fitted: &Fitted, lines: &mut Vec<String>) -> String {
    let (model, response) = (&fitted.spec, &fitted.design.response);
    let nothing = Expr::column("");
    let outcome = model.formula.response.as_ref().unwrap_or(&nothing);
    let is_event = |status: &Expr| {
        let event = text(response.event.as_deref().unwrap_or("1"));
        format!("is_level({}, {event})", expression(status))
    };
    let y = expression(outcome);
    let mut right = vec![u8::from(model.formula.fixed.intercept).to_string()];
    let left = match (model.family, &model.trials, outcome.as_call("Surv")) {
        (_, _, Some([start @ .., stop, status])) => {
            let start = start
                .first()
                .map_or("0".to_owned(), |start| expression(&start.value));
            let (end, ended) = (expression(&stop.value), is_event(&status.value));
            lines.extend([
                format!("spells <- with(rows, data.frame(start = {start}, stop = {end}, ended = {ended}))"),
                "rows <- person_periods(rows, spells)".to_owned(),
            ]);
            if stop.value.as_column().is_some() {
                lines.push(format!("rows${end} <- numbers_of(rows$.period)"));
            }
            // With the periods first, R gives each a coefficient, and the other factors contrasts.
            right = vec!["0 + .period".to_owned()];
            ".event".to_owned()
        }
        (_, Some(trials), _) => format!("cbind({y}, {} - ({y}))", name(trials)),
        _ if response.event.is_some() => is_event(outcome),
        (family, ..) if family.has_categories() => {
            format!("factor(with_levels({y}, {}))", texts(&response.categories))
        }
        _ => y,
    };
    right.extend(right_side(fitted, &model.formula));
    right.extend((model.exposure.iter()).map(|column| format!("offset(log({}))", name(column))));
    if right.len() > 1 && right[0] == "1" {
        right.remove(0);
    }
    format!("{left} ~ {}", right.join(" + "))
}

/// The summands of a formula, but for its intercept.
pub(super) fn right_side(fitted: &Fitted, parts: &Parts) -> Vec<String> {
    let offsets = parts.offsets.iter();
    (parts
        .fixed
        .terms
        .iter()
        .map(|term| product(&term.variables)))
    .chain(parts.smooths.iter().map(expression))
    .chain(offsets.map(|by| format!("offset({})", expression(by))))
    .chain(parts.random.iter().flat_map(|term| random(fitted, term)))
    .collect()
}

fn product<'a>(variables: impl IntoIterator<Item = &'a Expr>) -> String {
    Vec::from_iter(variables.into_iter().map(expression)).join(":")
}

/// A random term. `||` is written out, since R's packages read it in different ways, or not at all.
fn random(fitted: &Fitted, term: &RandomTerm) -> Vec<String> {
    let (effects, group) = (&term.effects, product(&term.group.variables));
    if term.correlated {
        let slopes = effects.terms.iter().map(|it| product(&it.variables));
        let constant = u8::from(effects.intercept).to_string();
        let summands = Vec::from_iter([constant].into_iter().chain(slopes));
        return vec![format!("({} | {group})", summands.join(" + "))];
    }
    let rows = &fitted.design.rows.used;
    let levels = |variable: &Expr| match fitted.table.evaluate(variable) {
        Ok(column @ (Column::Factor(_) | Column::Logical(_))) => {
            let factor = column.select(rows).to_factor();
            let levels = factor.levels.iter().zip(factor.counts());
            Some(Vec::from_iter(
                levels.filter(|it| it.1 > 0).map(|it| it.0.clone()),
            ))
        }
        _ => None,
    };
    let mut written = Vec::from_iter(effects.intercept.then(|| format!("(1 | {group})")));
    let mut has_constant = effects.intercept;
    for slope in &effects.terms {
        let variables = slope.variables.iter();
        let (factors, numbers): (Vec<_>, Vec<_>) = variables.partition(|it| levels(it).is_some());
        let has_reference = |factor: &&Expr| {
            let is_margin = |other: &Term| {
                other.variables.len() + 1 == slope.variables.len()
                    && slope.contains(other)
                    && !other.variables.contains(factor)
            };
            effects.terms.iter().any(is_margin) || (has_constant && slope.variables.len() == 1)
        };
        if factors.iter().any(has_reference) {
            // The levels' deviations share one variance.
            let group = product(term.group.variables.iter().chain(factors));
            written.push(match numbers.is_empty() {
                true => format!("(1 | {group})"),
                false => format!("(0 + {} | {group})", product(numbers)),
            });
            continue;
        }
        // Each level has a variance of its own.
        has_constant |= numbers.is_empty();
        let mut columns = vec![Vec::from_iter(numbers.into_iter().map(expression))];
        for factor in factors {
            let indicators = levels(factor).into_iter().flatten().map(|level| {
                format!(
                    "as.double(is_level({}, {}))",
                    expression(factor),
                    text(&level)
                )
            });
            columns = indicators
                .flat_map(|one| {
                    columns
                        .iter()
                        .map(move |it| [&it[..], std::slice::from_ref(&one)].concat())
                })
                .collect();
        }
        written.extend((columns.iter()).map(|it| format!("(0 + {} | {group})", it.join(":"))));
    }
    written
}
