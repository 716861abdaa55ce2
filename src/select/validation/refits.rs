//! Refits each model in each fold, by its own method.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::folds::{Folds, Split};
use super::predict::{Predicted, predict, without_each_row};
use crate::Result;
use crate::design::{Matrices, Structure};
use crate::fit::{Executor, Fit, Job, Request};
use crate::numeric::{Digest, Seed, parallel};
use crate::select::field::{Entrant, Field, Part};
use crate::spec::{FamilyName, Method};

/// The most pieces that the splits of an entrant, or the subsets of a search, are cut into.
const MOST_PIECES: usize = 16;

/// A fold's predictions, or why the model could not be fitted in it.
pub(super) type Attempt = std::result::Result<Predicted, String>;

/// Whether leaving out each row takes no refit.
pub(super) fn has_shortcut(entrant: &Entrant, folds: &Folds) -> bool {
    let matrices = &entrant.design.matrices;
    folds.is_one_by_one()
        && matrices.family.name == FamilyName::Gaussian
        && matrices.random.is_empty()
        && !matches!(entrant.request.method, Method::Bayes | Method::Tree)
        && !entrant.design.learns_from_data()
}

/// One entrant, and what its refits share.
struct Source<'a> {
    field: &'a Field,
    entrant: &'a Entrant,
    folds: &'a Folds,
    /// The fit to all the rows, which gives only a place to start and the number of nodes.
    parent: Option<Fit>,
    /// Whether each grouping lies within the groups that are held out.
    is_within: Vec<bool>,
    content: Option<Digest>,
}

/// Some models of one entrant, in some of the splits.
#[derive(Serialize)]
struct Refits<'a> {
    /// Stands for the entrant and the folds.
    content: Option<Digest>,
    seed: Seed,
    /// The terms of each model.
    terms: Vec<Vec<usize>>,
    splits: Range<usize>,
    #[serde(skip)]
    models: Range<usize>,
    #[serde(skip)]
    source: &'a Source<'a>,
    #[serde(skip)]
    step: &'a (dyn Fn() + Send + Sync),
}

impl<'a> Source<'a> {
    fn new(field: &'a Field, entrant: &'a Entrant, folds: &'a Folds, executor: &Executor) -> Self {
        let Entrant {
            spec,
            design,
            request,
            ..
        } = entrant;
        let starts_from_parent = !matches!(request.method, Method::Bayes | Method::Tree)
            && !request.matrices.random.is_empty();
        let content = executor.store.as_ref().map(|_| {
            let column = |name| design.frame.column(name).ok()?.numbers();
            let columns: Vec<_> = spec.columns().map(column).collect();
            Digest::of(&(
                request,
                (*spec.formula).to_string(),
                &spec.zero_inflation,
                columns,
                design.predictors().digest_of_derivations(),
                folds,
            ))
        });
        let groupings = design.matrices.groupings.iter();
        Self {
            field,
            entrant,
            folds,
            parent: starts_from_parent
                .then(|| executor.run(request).ok())
                .flatten(),
            is_within: groupings
                .map(|grouping| {
                    folds.by_groups && folds.contains(&grouping.codes, grouping.n_levels)
                })
                .collect(),
            content,
        }
    }

    /// The training rows and the held-out ones, coded by what the training rows alone teach.
    fn divide(&self, split: &Split) -> Result<[Arc<Matrices>; 2]> {
        let training = self.folds.training(split);
        let all = self
            .entrant
            .design
            .learnt_on(&training.rows, &training.frequencies)?;
        let mut fitted = all.select_rows(&training.rows);
        fitted.frequencies = training
            .frequencies
            .iter()
            .any(|&count| count != 1.0)
            .then_some(training.frequencies);
        let n_copies = 1 + training.copies.iter().max().unwrap_or(&0);
        for (grouping, _) in fitted
            .groupings
            .iter_mut()
            .zip(&self.is_within)
            .filter(|(_, is_within)| **is_within)
        {
            let n_levels = grouping.n_levels as u32;
            grouping
                .codes
                .iter_mut()
                .zip(&training.copies)
                .for_each(|(code, copy)| *code += copy * n_levels);
            grouping.n_levels *= n_copies as usize;
        }
        let held: Vec<usize> = split
            .held
            .iter()
            .flat_map(|&block| self.folds.members(block))
            .map(|(row, _)| row)
            .collect();
        Ok([fitted, all.select_rows(&held)].map(Arc::new))
    }

    fn refit(
        &self,
        part: &Part,
        rows: &[Arc<Matrices>; 2],
        number: usize,
        executor: &Executor,
    ) -> Result<Predicted> {
        let ([training, held], whole) = (
            rows.each_ref().map(|rows| part.of(rows)),
            &self.entrant.request,
        );
        let request = match &self.parent {
            Some(parent) => whole.refit(parent, training.clone()),
            None => Request {
                matrices: training.clone(),
                uncertainty: false,
                corrected: false,
                ..whole.clone()
            },
        };
        let quiet = Executor {
            observer: None,
            ..executor.clone()
        };
        let fit = Request {
            seed: whole.seed.with(&(number as u64)),
            ..request
        }
        .run(&quiet)?;
        Ok(predict(&self.entrant.design, &training, &fit, &held))
    }
}

impl Job for Refits<'_> {
    const KIND: &'static str = "folds";
    /// Each model's attempt at each split.
    type Output = Vec<Vec<Attempt>>;

    fn run(&self, executor: &Executor) -> Result<Self::Output> {
        let Source {
            field,
            entrant,
            folds,
            ..
        } = self.source;
        let parts: Vec<Part> = self.models.clone().map(|model| field.part(model)).collect();
        let shortcut = |part: &Part| {
            has_shortcut(entrant, folds)
                .then(|| without_each_row(&entrant.design, &part.of(&entrant.design.matrices)))
        };
        let shortcuts: Vec<_> = parts.iter().map(shortcut).collect();
        let mut attempts = vec![Vec::with_capacity(self.splits.len()); parts.len()];
        for (number, split) in self
            .splits
            .clone()
            .zip(folds.splits(self.splits.clone(), self.seed))
        {
            let mut rows = None;
            for ((part, shortcut), attempts) in parts.iter().zip(&shortcuts).zip(&mut attempts) {
                let predicted = match shortcut.as_ref().and_then(|each| each[number]) {
                    Some(mean) => Ok(Predicted {
                        numbers: vec![0.0, mean],
                        n_unsupported: 0,
                        converged: true,
                    }),
                    None if split.held.is_empty() => Ok(Predicted {
                        converged: true,
                        ..Predicted::default()
                    }),
                    None => match rows.get_or_insert_with(|| self.source.divide(&split)) {
                        Ok(rows) => self.source.refit(part, rows, number, executor),
                        Err(error) => Err(error.clone()),
                    },
                };
                attempts.push(match predicted {
                    Ok(predicted) if predicted.numbers.iter().all(|number| number.is_finite()) => {
                        Ok(predicted)
                    }
                    Ok(_) => Err("a prediction is not finite".into()),
                    Err(error) => Err(error.details().message.clone()),
                });
                (self.step)();
            }
        }
        Ok(attempts)
    }
}

fn pieces(all: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let size = all.len().div_ceil(most).max(1);
    parallel::pieces(all, size)
}

/// Each model's attempt at each split.
pub(super) fn run(
    field: &Field,
    folds: &Folds,
    seed: Seed,
    executor: &Executor,
) -> Result<Vec<Vec<Attempt>>> {
    let sources: Vec<Source<'_>> = field
        .entrants
        .iter()
        .map(|entrant| Source::new(field, entrant, folds, executor))
        .collect();
    let step = executor.progress("folds", (field.len() * folds.n_splits()) as u64);
    let mut jobs = Vec::new();
    for (position, source) in sources.iter().enumerate() {
        let own = if field.subsets.is_some() {
            0..field.len()
        } else {
            position..position + 1
        };
        let most = if has_shortcut(source.entrant, folds) {
            1
        } else {
            MOST_PIECES
        };
        for models in pieces(own, MOST_PIECES) {
            jobs.extend(pieces(0..folds.n_splits(), most).map(|splits| Refits {
                content: source.content,
                seed,
                terms: models.clone().map(|model| field.terms(model)).collect(),
                splits,
                models: models.clone(),
                source,
                step: &*step,
            }));
        }
    }
    let mut attempts = vec![Vec::new(); field.len()];
    for (job, output) in jobs.iter().zip(executor.run_all(&jobs)) {
        attempts[job.models.clone()]
            .iter_mut()
            .zip(output?)
            .for_each(|(all, some)| all.extend(some));
    }
    Ok(attempts)
}

/// Whether a held-out row can have the effects of its own group.
pub(super) fn uses_own_groups(entrant: &Entrant, folds: &Folds) -> bool {
    let matrices = &entrant.design.matrices;
    let mut groupings = matrices
        .random
        .iter()
        .filter(|term| term.structure != Structure::Shared)
        .map(|term| &matrices.groupings[term.grouping]);
    groupings.any(|grouping| !folds.contains(&grouping.codes, grouping.n_levels))
}
