//! The methods paragraph, which says only what was run.

use indexmap::IndexMap;

use super::number::{count, counted};
use super::wording::{self, listed};
use super::{Context, data, effects, posterior, selection};
use crate::results::Model;

/// The paragraph for all the models, selections and effects.
pub(super) fn paragraph(context: &Context) -> String {
    let ids: Vec<&str> = context.results.models.keys().map(String::as_str).collect();
    let mut sentences = of_models(context, &ids);
    sentences.extend(selection::methods(context));
    sentences.extend(effects::methods(context));
    sentences.push(software(context));
    sentences.join(" ")
}

/// The paragraph for one model.
pub(super) fn of_model(context: &Context, id: &str) -> String {
    let mut sentences = of_models(context, &[id]);
    sentences.push(software(context));
    sentences.join(" ")
}

fn software(context: &Context) -> String {
    let provenance = &context.results.provenance;
    format!(
        "The analysis used tierfit {}, with the seed {}.",
        provenance.version, provenance.seed
    )
}

/// Models that were treated alike are described together.
fn of_models(context: &Context, ids: &[&str]) -> Vec<String> {
    let mut alike: IndexMap<_, Vec<String>> = IndexMap::new();
    for &id in ids {
        let model = &context.results.models[id];
        let fitted = (
            wording::kind(model),
            context.outcome(model),
            wording::estimator(model),
            context.counts(model),
        );
        alike
            .entry((fitted, details(context, model)))
            .or_default()
            .push(context.model(id));
    }
    // What is true of every set is said once, at the end.
    let mut shared: Vec<String> = alike
        .keys()
        .next()
        .map(|(_, details)| details.clone())
        .unwrap_or_default();
    shared.retain(|sentence| alike.keys().all(|(_, details)| details.contains(sentence)));

    let mut sentences = Vec::new();
    for (((kind, outcome, estimator, counts), details), models) in &alike {
        let subject = match models.len() {
            1 if kind.starts_with(['a', 'e', 'i', 'o', 'u']) => format!("an {kind}"),
            1 => format!("a {kind}"),
            several => counted(several, kind),
        };
        let names = if alike.len() > 1 {
            format!(" ({})", listed(models))
        } else {
            String::new()
        };
        sentences.push(format!(
            "We fitted {subject} of {outcome}{names} by {estimator}, to {counts}."
        ));
        sentences.extend(
            details
                .iter()
                .filter(|sentence| !shared.contains(sentence))
                .cloned(),
        );
    }
    if alike.len() > 1 && !shared.is_empty() {
        sentences.push("The following holds for all the models.".into());
    }
    sentences.extend(shared);
    if ids
        .iter()
        .any(|id| context.results.models[*id].method.has_coefficients())
    {
        sentences.push(format!(
            "Intervals are at the {} level.",
            context.confidence()
        ));
    }
    sentences
}

fn details(context: &Context, model: &Model) -> Vec<String> {
    let rows = &model.rows;
    let mut sentences = context.outcome_notes(model);
    sentences.extend(
        rows.filter
            .iter()
            .map(|filter| format!("Only rows with {filter} were used.")),
    );
    sentences.push(
        match (
            rows.available.saturating_sub(rows.used),
            data::reasons_for_dropping(context, model),
        ) {
            (0, _) => "No rows were dropped for missing values.".into(),
            (dropped, reasons) => format!(
                "Of {}, {} dropped{}.",
                counted(rows.available, "row"),
                if dropped == 1 {
                    "1 was".into()
                } else {
                    format!("{} were", count(dropped))
                },
                reasons.map_or(String::new(), |reasons| format!(": {reasons}"))
            ),
        },
    );
    sentences.extend(context.inference_notes(model));
    sentences.extend(wording::variance_intervals(model).filter(|_| !model.random.is_empty()));
    if model.method.is_restricted() && model.aic.is_some() && !model.random.is_empty() {
        sentences.push("Information criteria are from a fit by maximum likelihood.".into());
    }
    sentences.extend(posterior::methods(context, model));
    if model.selected_by.is_some() {
        sentences.push(
            "The model was selected from the data, which its tests and intervals do not allow for."
                .into(),
        );
    }
    if !model.converged {
        sentences.push("The fit did not converge.".into());
    }
    sentences
}
