//! The parametric bootstrap: outcomes simulated from a fit, and refits to them.

use std::ops::Range;
use std::sync::Arc;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde::Serialize;

use super::algebra::root;
use super::{Fitted, Parameters};
use crate::design::{Matrices, Structure};
use crate::fit::{Executor, Fit, Groups, Job, RandomFit, Request, linear_predictors};
use crate::numeric::parallel::pieces;
use crate::numeric::{Matrix, Seed};
use crate::{Error, Result};

/// The refits behind an interval, unless the spec gives a number.
pub(super) const DEFAULT_REPLICATES: usize = 1000;
const REPLICATES_PER_JOB: usize = 50;
/// Past this share of failed refits, those that remain are no longer a fair sample.
const MOST_FAILED: f64 = 0.1;

/// An outcome for each row, drawn from a fit with new group effects. Smooths stay as fitted.
///
/// A row with a frequency gets one draw, so pass [`Matrices::unfolded`] rows.
pub fn simulate(matrices: &Matrices, fit: &Fit, rng: &mut ChaCha8Rng) -> Vec<f64> {
    let mut draw_effects = |structure: Structure, term: &RandomFit| {
        if structure == Structure::Shared {
            return term.effects.clone();
        }
        let half = root(&term.covariance);
        let normals = Matrix::from_fn(half.ncols(), term.effects.ncols(), |_, _| {
            rng.sample(StandardNormal)
        });
        half * normals
    };
    let terms = matrices.random.iter().zip(&fit.random);
    let effects: Vec<Matrix> = terms
        .map(|(term, estimates)| draw_effects(term.structure, estimates))
        .collect();
    let predictors = linear_predictors(matrices, &fit.coefficients, &effects, Groups::Own);
    let family = matrices.family.build();
    let rows = predictors.as_slice().chunks(predictors.nrows()).enumerate();
    rows.map(|(row, predictors)| family.draw(matrices.size(row), predictors, &fit.parameters, rng))
        .collect()
}

/// Some of a bootstrap's refits.
#[derive(Serialize)]
struct Replicates<'a> {
    request: &'a Request,
    numbers: Range<usize>,
    seed: Seed,
    /// It follows from the request.
    #[serde(skip)]
    fit: &'a Fit,
}

impl Job for Replicates<'_> {
    const KIND: &'static str = "bootstrap";
    /// [`Parameters::flat`] of each refit that converged.
    type Output = Vec<Vec<f64>>;

    fn run(&self, executor: &Executor) -> Result<Self::Output> {
        let rows = self.request.matrices.unfolded();
        let refit = |number: usize| {
            let outcome = simulate(&rows, self.fit, &mut self.seed.with(&number).rng());
            let request = self
                .request
                .refit(self.fit, Arc::new(rows.with_outcome(outcome)));
            let refit = request
                .run(executor)
                .ok()
                .filter(|refit| refit.search.converged)?;
            Some(Parameters::of(&refit).flat())
        };
        Ok(self.numbers.clone().filter_map(refit).collect())
    }
}

/// The parameters of this many refits, less the few that fail: one column a refit.
pub(super) fn replicates(
    fitted: &Fitted,
    count: usize,
    seed: Seed,
    executor: &Executor,
) -> Result<Matrix> {
    if fitted.fit.exact.is_some() {
        let error =
            Error::new("the model fits its rows without error, so a bootstrap has nothing to draw");
        return Err(error
            .help("use intervals of another kind, and see the finding that the model then has"));
    }
    let seed = seed.with(&("bootstrap", fitted.spec.formula.to_string()));
    let job = |numbers| Replicates {
        request: &fitted.request,
        numbers,
        seed,
        fit: &fitted.fit,
    };
    let jobs: Vec<_> = pieces(0..count, REPLICATES_PER_JOB).map(job).collect();
    let refits = executor
        .run_all(&jobs)
        .into_iter()
        .collect::<Result<Vec<_>>>()?
        .concat();
    let failed = count - refits.len();
    if failed as f64 > MOST_FAILED * count as f64 {
        return Err(
            Error::new(format!("{failed} of the bootstrap's {count} refits failed")).help(
                "the model is too rich for its data: simplify it, or use intervals of another kind",
            ),
        );
    }
    Ok(Matrix::from_vec(
        refits[0].len(),
        refits.len(),
        refits.concat(),
    ))
}
