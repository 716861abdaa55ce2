//! The note under a table of models. What all the models share is said once.

use indexmap::{IndexMap, IndexSet};

use super::Comparison;
use crate::report::model::is_baseline_hazard;
use crate::report::wording::{self, listed};
use crate::results::Model;
use crate::spec::{CellPart, Placement, VarianceRows};

impl Comparison<'_> {
    /// `left_out` are the terms that the models have and the table does not show.
    pub(super) fn notes(&self, left_out: &[String]) -> Vec<String> {
        let context = self.context;
        let mut notes = Vec::from_iter(self.cell_note());
        notes.extend(self.said_of_each(|_, model| {
            let mut sentences = vec![context.estimator_note(model)];
            sentences.extend(context.inference_notes(model));
            sentences.extend(context.outcome_notes(model));
            sentences
        }));
        if self.has_variance_intervals() {
            let of = |model: &Model| {
                wording::variance_intervals(model).filter(|_| !model.random.is_empty())
            };
            notes.extend(self.said_of_each(|_, model| Vec::from_iter(of(model))));
        }
        if self.as_ratios {
            notes.extend(self.ratio_notes());
        }
        if !self.keys.reference_rows {
            notes.extend(self.reference_notes());
        }
        if !left_out.is_empty() {
            notes.push(format!("Fitted but not shown: {}.", listed(left_out)));
        }
        notes.extend(self.said_of_each(|id, model| context.doubts(id, model)));
        notes
    }

    /// What stands under each estimate.
    fn cell_note(&self) -> Option<String> {
        let posteriors = self
            .models
            .iter()
            .filter(|(_, m)| m.method.is_posterior())
            .count();
        let errors = match posteriors {
            0 => "standard errors",
            all if all == self.models.len() => "posterior standard deviations",
            _ => "standard errors or posterior standard deviations",
        };
        let parts = self.parts.iter().map(|part| match part {
            CellPart::Se if self.as_ratios => format!("{errors} of the logarithms in parentheses"),
            CellPart::Se => format!("{errors} in parentheses"),
            CellPart::Ci => format!("{} intervals in brackets", self.context.confidence()),
            CellPart::Statistic => "test statistics".into(),
            CellPart::Df => "degrees of freedom".into(),
            CellPart::P | CellPart::Stars => "p-values".into(),
        });
        let is_needed = self.placement == Placement::Below && !self.parts.is_empty();
        is_needed.then(|| format!("Under the estimates are {}.", listed(parts)))
    }

    fn ratio_notes(&self) -> Vec<String> {
        let models = || self.models.iter().map(|(_, model)| *model);
        let has = |test: fn(&Model) -> bool| models().any(test);
        let mut notes = Vec::new();
        if has(|model| {
            model
                .coefficients
                .values()
                .any(|c| c.meaning.variables.is_empty())
        }) {
            notes.push("The intercept is a baseline, not a ratio.".into());
        }
        if has(|model| {
            model
                .coefficients
                .values()
                .any(|c| is_baseline_hazard(model, c))
        }) {
            notes.push("Each period's value is its baseline, not a ratio.".into());
        }
        if has(|model| !model.random.is_empty()) {
            notes.push("Ratios are unit-specific: they hold the group effects fixed.".into());
            if self.keys.variances != VarianceRows::None {
                let scales: IndexSet<_> = models()
                    .map(|m| wording::link_scale(m).to_lowercase())
                    .collect();
                notes.push(format!(
                    "Random effects are on the {} scale.",
                    listed(scales)
                ));
            }
        }
        notes
    }

    /// One list of reference levels, unless the models disagree on a factor's.
    fn reference_notes(&self) -> Vec<String> {
        let references = self.models.iter().flat_map(|(_, model)| &model.references);
        let pairs: IndexSet<_> = references.collect();
        let factors: IndexSet<_> = pairs.iter().map(|(factor, _)| factor).collect();
        if factors.len() < pairs.len() {
            return self.said_of_each(|_, m| {
                vec![wording::reference_note(&self.context.reference_levels(m))]
            });
        }
        let levels = self
            .models
            .iter()
            .flat_map(|(_, model)| self.context.reference_levels(model));
        let levels = Vec::from_iter(levels.collect::<IndexSet<_>>());
        vec![wording::reference_note(&levels)]
    }

    /// Each distinct sentence, with the models that it is true of unless that is all of them.
    fn said_of_each(&self, say: impl Fn(&str, &Model) -> Vec<String>) -> Vec<String> {
        let mut sentences: IndexMap<String, Vec<String>> = IndexMap::new();
        for entry in self.entries.iter().filter(|entry| entry.is_first) {
            let (id, model) = self.models[entry.place];
            for sentence in say(id, model).into_iter().filter(|s| !s.is_empty()) {
                sentences
                    .entry(sentence)
                    .or_default()
                    .push(self.context.model(entry.named));
            }
        }
        let mut by_models: IndexMap<Vec<String>, Vec<String>> = IndexMap::new();
        for (sentence, models) in sentences {
            by_models.entry(models).or_default().push(sentence);
        }
        // What is true of all comes first, so that it is not read as part of what is said of some.
        by_models.sort_by_key(|models, _| models.len() != self.models.len());
        let said = by_models.into_iter().flat_map(|(models, sentences)| {
            let noun = if models.len() == 1 { "Model" } else { "Models" };
            let of =
                (models.len() != self.models.len()).then(|| format!("{noun} {}", listed(models)));
            sentences.into_iter().map(move |sentence| match &of {
                Some(models) => format!("{models}: {sentence}"),
                None => sentence,
            })
        });
        said.collect()
    }
}
