//! The names of things as a sentence has them: units, groups, observations and findings.

use indexmap::IndexSet;

use super::number::count;
use super::phrases::say;
use super::wording::{is_on_own_scale, listed};
use super::{Context, OBSERVATIONS};
use crate::results::{Finding, Meaning, Model};
use crate::spec::Criterion;

impl Context<'_> {
    /// The label of a variable without its unit, which a sentence puts after the number.
    pub(super) fn in_sentence(&self, name: &str, columns: &[String]) -> String {
        let own = [name.to_owned()];
        let label = self.expression(name, if columns.is_empty() { &own } else { columns });
        self.without_unit(name, label)
    }

    pub(super) fn outcome_in_sentence(&self, model: &Model) -> String {
        self.without_unit(&model.outcome.name, self.outcome(model))
    }

    fn without_unit(&self, name: &str, label: String) -> String {
        let unit = self.unit(name).map(|unit| format!(" ({unit})"));
        let bare = unit.and_then(|unit| label.strip_suffix(&unit).map(String::from));
        bare.unwrap_or(label)
    }

    /// The label of a model, or "the model" if it is the only one.
    pub(super) fn model_in_sentence(&self, id: &str) -> String {
        match self.results.models.len() {
            1 => say!(self, "common.the_model"),
            _ => self.model(id),
        }
    }

    /// A number on the scale of a model's coefficients, with the outcome's unit if it is in that.
    pub(super) fn with_outcome_unit(&self, model: &Model, number: String) -> String {
        match self.unit(&model.outcome.name) {
            Some(unit) if is_on_own_scale(model) => format!("{number} {unit}"),
            _ => number,
        }
    }

    /// What follows "per" in a slope on this variable.
    pub(super) fn step_of(&self, name: &str) -> String {
        let per = self.labels.get(name).and_then(|label| label.per.as_deref());
        (per.or(self.unit(name))).map_or_else(|| say!(self, "summary.unit"), String::from)
    }

    /// The label of a level, or a number with a true minus sign.
    pub(super) fn value_of(&self, variable: &str, level: &str) -> String {
        match self.level(variable, level) {
            number if number.parse::<f64>().is_ok() => number.replace('-', "−"),
            label => label,
        }
    }

    /// `the intercept`, or `the slope of Age`.
    pub(super) fn random_coefficient(&self, meaning: &Meaning) -> String {
        let term = match &meaning.variables[..] {
            [] => return say!(self, "summary.the_intercept"),
            [only] => self.without_unit(&only.name, self.coefficient(meaning)),
            _ => self.coefficient(meaning),
        };
        say!(self, "summary.the_slope", term)
    }

    /// `adolescents`, or else `groups of id`.
    pub(super) fn groups(&self, model: &Model, name: &str) -> String {
        let plural = self.labels.get(name).and_then(|label| label.plural.clone());
        plural.unwrap_or_else(|| say!(self, "common.groups", grouping = self.grouping(model, name)))
    }

    /// `occasions`, or else `observations`.
    pub(super) fn observations(&self, model: &Model) -> String {
        let own = self.labels.get(OBSERVATIONS);
        match own.and_then(|own| own.plural.as_ref().or(own.label.as_ref())) {
            _ if model.family.has_periods() => say!(self, "common.person_periods"),
            Some(noun) => noun.clone(),
            None => say!(self, "common.observations"),
        }
    }

    /// `246 occasions from 82 adolescents`
    pub fn counts(&self, model: &Model) -> String {
        let observations = format!(
            "{} {}",
            count(model.n_obs as usize),
            self.observations(model)
        );
        let groups = model.random.iter();
        let groups =
            groups.map(|(name, it)| format!("{} {}", count(it.n_levels), self.groups(model, name)));
        match listed(groups) {
            groups if groups.is_empty() => observations,
            groups => say!(self, "common.counts", observations, groups),
        }
    }

    /// What some findings are about, each kind once.
    pub(super) fn kinds_of(&self, findings: &[&Finding]) -> String {
        let names = IndexSet::<&str>::from_iter(findings.iter().map(|it| it.code.name()));
        listed(names.iter().map(|name| match format!("doubts.{name}") {
            key if self.phrases.has(&key) => say!(self, &key),
            _ => name.replace('_', " "),
        }))
    }

    /// Whether a ranking chose a model. A planned sequence of tests chooses none.
    pub(super) fn was_chosen(&self, model: &Model) -> bool {
        let selection = model.selected_by.as_ref();
        let selection = selection.and_then(|name| self.results.selection.get(name));
        selection.is_some_and(|it| it.criterion != Criterion::Lrt && it.n_models > 1)
    }
}
