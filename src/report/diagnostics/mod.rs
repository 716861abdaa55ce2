//! The checks of each model, and the verdicts at the top of the page.

mod figures;
mod structure;
mod tables;

use serde::Serialize;

use super::Context;
use super::number::counted;
use super::section::Section;
use super::wording::listed;
use crate::results::diagnostics::Diagnostics;
use crate::results::{Code, Finding, Model, Severity};

/// Whether a model can be believed, in a sentence or two.
#[derive(Debug, Clone, Default, Serialize)]
pub(super) struct Verdict {
    /// The model's label.
    pub(super) model: String,
    /// Plain text.
    pub(super) text: String,
    /// The names of the figures to link to.
    pub(super) figures: Vec<String>,
}

/// One model that was checked.
struct View<'a> {
    context: &'a Context<'a>,
    id: &'a str,
    model: &'a Model,
    diagnostics: &'a Diagnostics,
}

fn views<'a>(context: &'a Context) -> impl Iterator<Item = View<'a>> {
    context
        .results
        .models
        .iter()
        .filter_map(move |(id, model)| {
            let diagnostics = model.diagnostics.as_ref()?;
            Some(View {
                context,
                id,
                model,
                diagnostics,
            })
        })
}

/// One verdict for each model that was checked.
pub(super) fn verdicts(context: &Context) -> Vec<Verdict> {
    views(context).map(|view| view.verdict()).collect()
}

/// One section for each model that was checked.
pub(super) fn sections(context: &Context) -> Vec<Section> {
    let section = |view: View<'_>| {
        let mut section = Section::new(context.model(view.id));
        for paragraph in [view.structure(), view.left_out()]
            .into_iter()
            .filter(|text| !text.is_empty())
        {
            section.text(paragraph);
        }
        for table in [
            view.checks(),
            view.inflation(),
            view.outliers(),
            view.influence(),
        ] {
            section.table(table);
        }
        view.figures()
            .into_iter()
            .for_each(|figure| section.figure(figure));
        section
    };
    views(context).map(section).collect()
}

/// The figures, without the model's id, that show what a kind of finding is about.
fn evidence(code: Code) -> &'static [&'static str] {
    match code {
        Code::Curvature => &["along-predictors"],
        Code::UnequalVariance => &["residuals", "quantile-residuals", "along-predictors"],
        Code::Overdispersion
        | Code::ExcessZeros
        | Code::NonNormalResiduals
        | Code::OutlyingRows => &["residuals", "quantile-residuals"],
        Code::NonNormalGroupEffects => &["group-quantiles"],
        Code::Miscalibration => &["calibration"],
        Code::InfluentialGroup => &["influence"],
        _ => &[],
    }
}

impl View<'_> {
    fn name(&self, what: &str) -> String {
        format!("{}-{what}", self.id)
    }

    fn verdict(&self) -> Verdict {
        let about_it = self
            .context
            .results
            .findings
            .iter()
            .filter(|finding| finding.is_about("models", self.id));
        let (warnings, notes): (Vec<&Finding>, Vec<&Finding>) =
            about_it.partition(|finding| finding.severity == Severity::Warning);
        let (accepted, open): (Vec<&Finding>, Vec<&Finding>) = warnings
            .iter()
            .partition(|finding| finding.accepted.is_some());
        let kinds = |findings: &[&Finding]| {
            let names = findings.iter().map(|finding| {
                finding
                    .code
                    .name()
                    .replace("non_", "non-")
                    .replace('_', " ")
            });
            listed(indexmap::IndexSet::<String>::from_iter(names))
        };
        let mut text = match (&open[..], self.diagnostics.checks.len()) {
            ([], 0) => "It could not be checked.".into(),
            ([], count) if accepted.is_empty() => {
                format!("No doubt was raised by its {}.", counted(count, "check"))
            }
            ([], _) => "It has no warning that is not accepted.".into(),
            _ => format!("Read it with care: {}.", kinds(&open)),
        };
        if !accepted.is_empty() {
            text += &format!(" Accepted by the author: {}.", kinds(&accepted));
        }
        if !notes.is_empty() {
            text += &format!(" Noted: {}.", kinds(&notes));
        }
        if !self.diagnostics.skipped.is_empty() {
            text += &format!(
                " The spec skips {}.",
                counted(self.diagnostics.skipped.len(), "check")
            );
        }

        // The figures behind its warnings; or, if there are none, the first of all.
        let own = (!self.model.plots.residuals.points.is_empty()).then(|| self.name("residuals"));
        let drawn = self
            .figures()
            .into_iter()
            .filter(|figure| !figure.panels.is_empty());
        let all: Vec<String> = own
            .into_iter()
            .chain(drawn.map(|figure| figure.name))
            .collect();
        let is_evidence = |name: &&String| {
            warnings
                .iter()
                .flat_map(|finding| evidence(finding.code))
                .any(|what| self.name(what) == **name)
        };
        let mut figures: Vec<String> = all.iter().filter(is_evidence).cloned().collect();
        if figures.is_empty() {
            figures.extend(all.into_iter().next());
        }
        Verdict {
            model: self.context.model(self.id),
            text,
            figures,
        }
    }

    /// What was not checked, and why.
    fn left_out(&self) -> String {
        let mut sentences = Vec::new();
        if let Some(obstacle) = &self.diagnostics.obstacle {
            sentences.push(format!("Not every check could be run, since {obstacle}."));
        }
        if !self.diagnostics.skipped.is_empty() {
            let names = self
                .diagnostics
                .skipped
                .iter()
                .map(|&name| tables::wording(name).0.to_lowercase());
            sentences.push(format!(
                "The spec leaves out these checks: {}.",
                listed(names)
            ));
        }
        sentences.join(" ")
    }
}
