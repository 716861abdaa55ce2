//! Ranks posteriors by their expected log predictive density.

use super::candidates::Candidates;
use super::{Record, likelihoods};
use crate::Result;
use crate::design::Moments;
use crate::fit::bayes::LeaveOneOut;
use crate::fit::{Executor, Request};
use crate::results::finite;
use crate::results::selection::Ranked;

pub(super) struct Elpd {
    rescaled: bool,
}

impl Elpd {
    pub(super) fn new(candidates: &Candidates) -> Result<Self> {
        Ok(Self {
            rescaled: likelihoods::jacobians(candidates)?.is_some(),
        })
    }

    pub(super) fn rank(
        &self,
        candidates: &Candidates,
        executor: &Executor,
        record: &mut Record<'_>,
    ) -> Result<usize> {
        let requests: Vec<Request> = candidates
            .members
            .iter()
            .map(|candidate| candidate.request.clone())
            .collect();
        let frequencies = candidates.design().matrices.weights.frequencies.as_deref();
        let total = |values: &[f64]| {
            let Moments {
                count,
                mean,
                std_dev,
            } = Moments::of(values, frequencies);
            (count * mean, finite(std_dev * count.sqrt()))
        };
        let (mut models, mut unconverged) = (Vec::new(), Vec::new());
        for (model, fit) in executor.run_all(&requests).into_iter().enumerate() {
            let fit = fit?;
            let mut values = executor
                .run(&LeaveOneOut {
                    request: &requests[model],
                    fit: &fit,
                })?
                .elpd;
            if let Some(transform) = candidates.members[model]
                .design
                .response
                .transform
                .as_ref()
                .filter(|_| self.rescaled)
            {
                values
                    .iter_mut()
                    .zip(&transform.values)
                    .for_each(|(value, &base)| *value += transform.log_slope(base));
            }
            unconverged.extend((!fit.search.converged).then_some(model));
            models.push((model, total(&values), values));
        }
        models.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
        let (best, _, of_best) = &models[0];
        let odds = |elpd: f64| (elpd - models[0].1.0).exp();
        let all_odds: f64 = models.iter().map(|(_, (elpd, _), _)| odds(*elpd)).sum();
        for (model, (elpd, std_error), values) in &models {
            let (delta, delta_std_error) = total(&Vec::from_iter(
                of_best.iter().zip(values).map(|(best, own)| best - own),
            ));
            let ranked = Ranked {
                elpd: finite(*elpd),
                std_error: *std_error,
                delta: finite(delta),
                weight: finite(odds(*elpd) / all_odds),
                delta_std_error: delta_std_error.filter(|_| model != best),
                ..Ranked::default()
            };
            record
                .selection
                .models
                .insert(candidates.key(*model), ranked);
        }
        record.selection.rescaled = self.rescaled;
        record.unconverged(candidates, &unconverged);
        Ok(*best)
    }
}
