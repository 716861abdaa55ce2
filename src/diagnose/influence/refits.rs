//! Fits a model again without each of some groups.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::metric::factor;
use crate::Result;
use crate::design::Matrices;
use crate::fit::{Executor, Fit, Job, Request, State};

/// The refits of one grouping.
#[derive(Serialize)]
pub(super) struct WithoutGroups {
    /// On all the rows, and starting from their optimum.
    pub(super) request: Request,
    pub(super) grouping: usize,
    pub(super) groups: Vec<usize>,
}

/// The coefficients without one group.
#[derive(Serialize, Deserialize)]
pub(super) struct Refit {
    pub(super) coefficients: Vec<f64>,
    /// Each one's standard error, over what it is with the group.
    pub(super) error_ratios: Vec<f64>,
    pub(super) states: Vec<State>,
}

/// The rows in the engine's order, outermost groups first, so that no refit has to sort them.
fn sorted_by_group(matrices: &Matrices) -> Matrices {
    let mut groupings: Vec<_> = matrices.groupings.iter().collect();
    groupings.sort_by_key(|grouping| grouping.n_levels);
    let mut rows: Vec<usize> = (0..matrices.n_rows()).collect();
    for grouping in groupings.into_iter().rev() {
        rows.sort_by_cached_key(|&row| grouping.codes[row]);
    }
    matrices.select_rows(&rows)
}

impl Job for WithoutGroups {
    const KIND: &'static str = "influence";
    /// None where the other groups cannot identify the model.
    type Output = Vec<Option<Refit>>;

    fn run(&self, executor: &Executor) -> Result<Self::Output> {
        let matrices = Arc::new(sorted_by_group(&self.request.matrices));
        let fit_to = |matrices| {
            Request {
                matrices,
                ..self.request.clone()
            }
            .run(executor)
        };
        let codes = &matrices.groupings[self.grouping].codes;
        // A quick refit's standard errors are rough, so they are compared with a quick refit's.
        let std_errors = |fit: &Fit| {
            Some(Vec::from_iter(
                factor(fit)?.row_iter().map(|row| row.norm()),
            ))
        };
        let with_all = std_errors(&fit_to(matrices.clone())?).unwrap_or_default();
        let done = executor.progress("refits without a group", self.groups.len() as u64);
        let refit = |&group: &usize| {
            let rows: Vec<usize> = (0..codes.len())
                .filter(|&row| codes[row] as usize != group)
                .collect();
            let fit = fit_to(Arc::new(matrices.select_rows(&rows)))
                .ok()
                .filter(|fit| fit.search.converged || fit.nodes.is_some());
            done();
            let fit = fit?;
            Some(Refit {
                error_ratios: std_errors(&fit)?
                    .iter()
                    .zip(&with_all)
                    .map(|(new, old)| new / old)
                    .collect(),
                coefficients: fit.coefficients,
                states: fit.states,
            })
        };
        Ok(self.groups.par_iter().with_max_len(1).map(refit).collect())
    }
}
