//! Compares models by their likelihoods, or by how well they predict what they have not seen.
//!
//! 1. [`Contest::new`] puts the models on the same rows, lists any subsets, and refuses what does
//!    not compare. It fits nothing.
//! 2. [`Contest::run`] hands over to `criteria`, `ratio_tests`, `validation` or `elpd`.

mod criteria;
mod elpd;
mod field;
mod hierarchy;
mod likelihoods;
mod ratio_tests;
mod subsets;
mod validation;

use std::sync::Arc;

pub use field::Entrant;
pub use subsets::MAX_SUBSETS;

use self::field::Field;
use crate::Result;
use crate::data::Table;
use crate::fit::Executor;
use crate::formula::Formula;
use crate::inference::{Options, listed};
use crate::results::selection::{MOST_LISTED, Search, Selection};
use crate::results::{Code, Finding, Severity};
use crate::spec::{self, Criterion};

/// A selection that is valid against its data.
pub struct Contest<'a> {
    name: &'a str,
    keys: &'a spec::Selection,
    field: Field,
    judge: Judge,
}

enum Judge {
    Criteria(criteria::Judge),
    RatioTests(ratio_tests::Judge),
    Validation(validation::Judge),
    Elpd(elpd::Judge),
}

/// What a selection found.
#[derive(Debug, Clone)]
pub struct Verdict {
    /// Its entry in the results. The caller fills [`Selection::best_model`].
    pub selection: Selection,
    /// Its notes and warnings.
    pub findings: Vec<Finding>,
    /// The id of the best model or, in a search, of the full one.
    pub winner: String,
    /// The best subset of that model, in a search.
    pub formula: Option<Formula>,
}

/// The results and findings of a selection, as its judge fills them in.
struct Record<'a> {
    name: &'a str,
    selection: Selection,
    findings: Vec<Finding>,
}

impl<'a> Contest<'a> {
    /// Prepares a selection among models, which are those that its keys name, in that order.
    pub fn new(
        name: &'a str,
        keys: &'a spec::Selection,
        entrants: Vec<Entrant>,
        table: &Arc<Table>,
    ) -> Result<Self> {
        let field = Field::new(keys, entrants, table)?;
        let judge = match keys.criterion {
            Criterion::Lrt => Judge::RatioTests(ratio_tests::Judge::new(&field)?),
            Criterion::Elpd => Judge::Elpd(elpd::Judge::new(&field)?),
            criterion if criterion.holds_out() => {
                Judge::Validation(validation::Judge::new(keys, &field, table)?)
            }
            _ => Judge::Criteria(criteria::Judge::new(keys, &field)?),
        };
        Ok(Self {
            name,
            keys,
            field,
            judge,
        })
    }

    /// Fits the models, and ranks them.
    pub fn run(&self, options: &Options, executor: &Executor) -> Result<Verdict> {
        let (keys, field) = (self.keys, &self.field);
        let search = keys.subsets_of.as_ref().map(|of| Search {
            of: of.clone(),
            max_terms: keys.max_terms,
            keep: field.kept_terms(),
        });
        let selection = Selection {
            criterion: keys.criterion,
            n_obs: field.n_obs() as u64,
            n_models: field.len(),
            search,
            ..Selection::default()
        };
        let mut record = Record {
            name: self.name,
            selection,
            findings: Vec::new(),
        };
        record.selection.details.terms = field.term_variables();
        if let Some(message) = field.rows_lost() {
            record.find(Code::DifferentRows, Severity::Note, message);
        }
        let best = match &self.judge {
            Judge::Criteria(judge) => judge.rank(field, options.confidence, executor, &mut record),
            Judge::RatioTests(judge) => {
                judge.test(field, keys.replicates, options, executor, &mut record)
            }
            Judge::Validation(judge) => judge.rank(field, options.seed, executor, &mut record),
            Judge::Elpd(judge) => judge.rank(field, executor, &mut record),
        }?;
        record.selection.best = field.key(best);
        Ok(Verdict {
            selection: record.selection,
            findings: record.findings,
            winner: field.entrants[field.entrant_of(best)].id.clone(),
            formula: field.subset_formula(best),
        })
    }
}

/// A score to the digits that decide a rank. Models that differ only by rounding then keep the
/// order in which they were listed, on any processor.
fn ranking_key(score: f64) -> f64 {
    let unit = 2_f64.powf(score.abs().max(f64::MIN_POSITIVE).log2().floor() - 32.0);
    (score / unit).round() * unit
}

/// A sentence that names the models whose outcome has no mean, and says why.
fn no_mean(field: &Field) -> String {
    format!(
        "In {} the outcome need not have a mean: undoing its transformation turns some values that the model \
         allows into ones too large to be averaged.",
        listed(&field.without_means())
    )
}

impl Record<'_> {
    fn find(&mut self, code: Code, severity: Severity, message: String) {
        self.findings.push(Finding::new(
            code,
            severity,
            "selection",
            self.name,
            message,
        ));
    }

    /// Reports the models that have no rank, each with its cause. It is a fault if none has one.
    fn failures<'c>(
        &mut self,
        field: &Field,
        failures: impl Iterator<Item = (usize, &'c str)>,
    ) -> Result<()> {
        for (model, cause) in failures {
            self.selection.n_failed += 1;
            if self.selection.failures.len() < MOST_LISTED {
                self.selection
                    .failures
                    .insert(field.key(model), cause.to_owned());
            }
        }
        let (count, Some((key, cause))) =
            (self.selection.n_failed, self.selection.failures.first())
        else {
            return Ok(());
        };
        if count == field.len() {
            return Err(crate::Error::new(format!(
                "none of the models can be ranked; for `{key}`, {cause}"
            )));
        }
        let message = format!(
            "{count} of the {} models could not be ranked, so the best is only the best of the others. For `{key}`, {cause}.",
            field.len()
        );
        self.find(Code::NotConverged, Severity::Warning, message);
        Ok(())
    }

    /// Reports fits that stopped short of their optimum.
    fn unconverged(&mut self, field: &Field, models: &[usize]) {
        if let Some(&first) = models.first() {
            let message = format!(
                "A fit did not converge for {} of the {} models, such as `{}`. Those may be ranked too low, \
                 so treat a narrow lead over them as undecided.",
                models.len(),
                field.len(),
                field.key(first)
            );
            self.find(Code::NotConverged, Severity::Warning, message);
        }
    }
}
