//! The sections on means, slopes and predictions.

mod figures;
mod notes;
mod tables;

use super::Context;
use super::section::Section;
use crate::results::Model;
use crate::results::effects::{Effect, EffectKind, Row};

/// One effect, with what is needed to word it.
struct View<'a> {
    context: &'a Context<'a>,
    name: &'a str,
    effect: &'a Effect,
    model: &'a Model,
}

fn views<'a>(context: &'a Context) -> impl Iterator<Item = View<'a>> {
    context
        .results
        .effects
        .iter()
        .filter_map(move |(name, effect)| {
            let model = context.results.models.get(&effect.model)?;
            Some(View {
                context,
                name,
                effect,
                model,
            })
        })
}

/// One section for each effect.
pub(super) fn sections(context: &Context) -> Vec<Section> {
    let section = |view: View<'_>| {
        let label = context.model(view.name);
        let mut section = Section::new(if label == view.name {
            view.title()
        } else {
            label
        });
        section.table(view.estimates());
        section.table(view.contrasts());
        view.effect
            .regions
            .iter()
            .for_each(|regions| section.text(view.regions(regions)));
        section.figure(view.figure());
        section
    };
    views(context).map(section).collect()
}

impl View<'_> {
    /// What is estimated, as a heading.
    fn title(&self) -> String {
        let (effect, outcome) = (self.effect, self.context.outcome(self.model));
        let outcome =
            match self.model.outcome.categories.is_empty() || effect.scale != "probability" {
                true => outcome,
                false => format!("each category of {outcome}"),
            };
        let what = match effect.kind {
            EffectKind::Means => format!("Estimated marginal means of {outcome}"),
            EffectKind::Slope => format!(
                "Slope of {outcome} on {}",
                self.context
                    .variable(effect.slope.as_deref().unwrap_or_default())
            ),
            EffectKind::Predict => format!("Predicted {} of {outcome}", effect.scale),
            EffectKind::Marginal => format!(
                "Average marginal effects on the {} of {outcome}",
                effect.scale
            ),
            EffectKind::Standardised => format!("Standardised coefficients for {outcome}"),
        };
        match self.variables(&effect.variables) {
            by if by.is_empty() => what,
            by => format!("{what}, by {by}"),
        }
    }

    fn variables<'v>(&self, names: impl IntoIterator<Item = &'v String>) -> String {
        super::wording::listed(names.into_iter().map(|name| self.context.variable(name)))
    }

    /// The label of each value that is given.
    fn levels(&self, levels: &[Option<String>]) -> Vec<String> {
        let label = |(variable, level): (&String, &Option<String>)| {
            level
                .as_ref()
                .map_or_else(String::new, |level| self.level(variable, level))
        };
        self.effect
            .variables
            .iter()
            .zip(levels)
            .map(label)
            .collect()
    }

    fn level(&self, variable: &str, level: &str) -> String {
        let label = self.context.level(variable, level);
        let label = match label
            .strip_prefix('-')
            .filter(|rest| rest.parse::<f64>().is_ok())
        {
            Some(magnitude) => format!("−{magnitude}"),
            None => label,
        };
        let landmarks = self.effect.landmarks.get(variable);
        match landmarks.and_then(|names| names.get(level)) {
            Some(name) => format!("{name} ({label})"),
            None => label,
        }
    }

    /// What changes, where the effect has several such things.
    fn change(&self, row: &Row) -> Option<String> {
        row.of
            .as_ref()
            .map(|meaning| self.context.coefficient(meaning))
    }

    fn category(&self, row: &Row) -> Option<String> {
        row.category
            .as_ref()
            .map(|name| self.context.category(self.model, name))
    }
}
