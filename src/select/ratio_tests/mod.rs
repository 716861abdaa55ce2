//! Likelihood-ratio tests of each model against the next smaller one.

mod nesting;

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::field::Field;
use super::{Record, likelihoods};
use crate::fit::{Executor, Fit, Job, Request};
use crate::inference::{Options, simulate};
use crate::numeric::distributions::chi_squared_upper;
use crate::numeric::parallel::pieces;
use crate::numeric::{Digest, Seed};
use crate::results::selection::Ranked;
use crate::results::{Code, Criteria, Severity};
use crate::spec::Method;
use crate::{Error, Result};

const REPLICATES_PER_JOB: usize = 50;
/// A statistic under this is the optimiser's rounding of zero.
const NEGLIGIBLE: f64 = 1e-6;

pub(super) struct Judge {
    requests: Vec<Request>,
    method: Method,
    /// The entrants from the smallest up, each with the boundaries that the one before lies on.
    chain: Vec<(usize, usize)>,
}

/// The upper tail of the statistic, where each of some boundaries takes a degree of freedom away
/// half of the time (Self and Liang, 1987; Stram and Lee, 1994).
fn p_value(statistic: f64, df: usize, boundaries: usize) -> f64 {
    if statistic < NEGLIGIBLE {
        return 1.0;
    }
    let (mut share, mut tail) = (0.5_f64.powi(boundaries as i32), 0.0);
    for lost in 0..=boundaries.min(df - 1) {
        tail += share * chi_squared_upper(statistic, (df - lost) as f64);
        share *= (boundaries - lost) as f64 / (lost + 1) as f64;
    }
    tail
}

fn log_lik(fit: &Fit) -> f64 {
    fit.likelihood
        .map_or(f64::NAN, |likelihood| likelihood.log_lik)
}

fn not_nested(field: &Field, first: usize, second: usize, cause: &str) -> Error {
    let [first, second] = [first, second].map(|model| &field.entrants[model].id);
    Error::new(format!("a likelihood-ratio test needs nested models, and `{first}` is not nested in `{second}`: {cause}"))
        .help("use `criterion: aicc`")
        .about("compare")
}

impl Judge {
    pub(super) fn new(field: &Field) -> Result<Self> {
        likelihoods::jacobians(field)?;
        let models = 0..field.len();
        let within = |outer: usize| -> Vec<_> {
            models
                .clone()
                .map(|inner| nesting::boundaries(&field.entrants[inner], &field.entrants[outer]))
                .collect()
        };
        let nestings: Vec<_> = models.clone().map(within).collect();
        let mut order: Vec<usize> = models.collect();
        order.sort_by_key(|&model| {
            (
                nestings[model].iter().flatten().count(),
                field.entrants[model].design.fixed.columns.len(),
            )
        });
        let mut chain = vec![(order[0], 0)];
        for pair in order.windows(2) {
            let (inner, outer) = (pair[0], pair[1]);
            let boundaries = nestings[outer][inner]
                .as_ref()
                .map_err(|cause| not_nested(field, inner, outer, cause))?;
            if nestings[inner][outer].is_ok() {
                return Err(not_nested(
                    field,
                    inner,
                    outer,
                    "they are the same model, so there is nothing to test",
                ));
            }
            chain.push((outer, *boundaries));
        }
        let (requests, method) = likelihoods::maximising(field)?;
        Ok(Self {
            requests,
            method,
            chain,
        })
    }

    /// The best is the largest model that is significantly better than the one before it.
    pub(super) fn test(
        &self,
        field: &Field,
        replicates: Option<usize>,
        options: &Options,
        executor: &Executor,
        record: &mut Record<'_>,
    ) -> Result<usize> {
        let whole = Executor {
            shard: None,
            ..executor.clone()
        };
        let fitted = whole
            .run_all(&self.requests)
            .into_iter()
            .zip(&field.entrants)
            .map(|(fit, entrant)| {
                fit.map_err(|error| {
                    Error::new(format!(
                        "`{}` cannot be fitted by maximum likelihood: {}",
                        entrant.id,
                        error.details().message
                    ))
                })
            });
        let fits: Vec<Fit> = fitted.collect::<Result<_>>()?;
        let pairs: Vec<[usize; 2]> = self
            .chain
            .windows(2)
            .map(|pair| [pair[0].0, pair[1].0])
            .collect();
        let simulate = |count| self.simulate(&pairs, &fits, count, options.seed, executor);
        let simulated = replicates.map(simulate).transpose()?;
        (record.selection.method, record.selection.replicates) = (Some(self.method), replicates);

        let mut unconverged: Vec<usize> = (0..fits.len())
            .filter(|&model| !fits[model].search.converged)
            .collect();
        let mut best = self.chain[0].0;
        for (step, &(model, boundaries)) in self.chain.iter().enumerate() {
            let fit = &fits[model];
            let Criteria { aic, aicc, bic } =
                Criteria::new(log_lik(fit), fit.n_params, field.n_obs());
            let mut ranked = Ranked {
                n_params: Some(fit.n_params),
                log_lik: Some(log_lik(fit)),
                aic: Some(aic),
                aicc,
                bic: Some(bic),
                ..Ranked::default()
            };
            if let Some(test) = step.checked_sub(1) {
                let smaller = &fits[pairs[test][0]];
                let gain = 2.0 * (log_lik(fit) - log_lik(smaller));
                if gain < -1e-3 && !unconverged.contains(&model) {
                    unconverged.push(model);
                }
                let (statistic, df) = (
                    gain.max(0.0),
                    fit.n_params.saturating_sub(smaller.n_params).max(1),
                );
                let asymptotic = p_value(statistic, df, boundaries);
                let p = match (&simulated, replicates) {
                    (Some(simulated), Some(count)) => {
                        ranked.p_value_asymptotic = Some(asymptotic);
                        simulated_p_value(
                            statistic,
                            &simulated[test],
                            count,
                            &field.key(model),
                            record,
                        )?
                    }
                    _ => asymptotic,
                };
                (
                    ranked.statistic,
                    ranked.df,
                    ranked.on_boundary,
                    ranked.p_value,
                ) = (Some(statistic), Some(df), boundaries, Some(p));
                if p < 1.0 - options.confidence {
                    best = model;
                }
            }
            record.selection.models.insert(field.key(model), ranked);
        }
        record.unconverged(field, &unconverged);
        Ok(best)
    }

    /// For each pair, the statistics of data simulated from its smaller model.
    fn simulate(
        &self,
        pairs: &[[usize; 2]],
        fits: &[Fit],
        count: usize,
        seed: Seed,
        executor: &Executor,
    ) -> Result<Vec<Vec<f64>>> {
        let step = executor.progress("simulated tests", (pairs.len() * count) as u64);
        let mut jobs = Vec::new();
        for pair in pairs {
            let models = pair.map(|model| (&self.requests[model], &fits[model]));
            let content = executor
                .store
                .as_ref()
                .map(|_| Digest::of(&models.map(|(request, _)| request)));
            let seed = seed.with(&("ratio test", models[0].0.seed));
            jobs.extend(
                pieces(0..count, REPLICATES_PER_JOB).map(|numbers| Simulations {
                    content,
                    seed,
                    numbers,
                    models,
                    step: &*step,
                }),
            );
        }
        let statistics: Vec<Vec<f64>> =
            executor.run_all(&jobs).into_iter().collect::<Result<_>>()?;
        Ok(statistics
            .chunks(count.div_ceil(REPLICATES_PER_JOB))
            .map(<[_]>::concat)
            .collect())
    }
}

fn simulated_p_value(
    statistic: f64,
    simulated: &[f64],
    count: usize,
    key: &str,
    record: &mut Record<'_>,
) -> Result<f64> {
    let failed = count - simulated.len();
    if failed * 10 > count {
        return Err(Error::new(format!(
            "{failed} of the {count} simulations for the test of `{key}` could not be fitted"
        ))
        .help("simplify the models, or remove `replicates`")
        .about("replicates"));
    }
    if failed > 0 {
        let message = format!(
            "{failed} of the {count} simulations for the test of `{key}` could not be fitted. Its p-value rests on the others."
        );
        record.find(
            Code::NotConverged,
            if failed * 100 > count {
                Severity::Warning
            } else {
                Severity::Note
            },
            message,
        );
    }
    let as_large = simulated
        .iter()
        .filter(|&&other| other >= statistic - NEGLIGIBLE)
        .count();
    Ok((1 + as_large) as f64 / (1 + simulated.len()) as f64)
}

/// Some of the simulations of one test.
#[derive(Serialize)]
struct Simulations<'a> {
    /// Stands for the two models.
    content: Option<Digest>,
    seed: Seed,
    numbers: Range<usize>,
    #[serde(skip)]
    models: [(&'a Request, &'a Fit); 2],
    #[serde(skip)]
    step: &'a (dyn Fn() + Send + Sync),
}

impl Job for Simulations<'_> {
    const KIND: &'static str = "ratio test";
    /// The statistic of each simulation in which both models converged.
    type Output = Vec<f64>;

    fn run(&self, executor: &Executor) -> Result<Vec<f64>> {
        let rows = self.models.map(|(request, _)| request.matrices.unfolded());
        let statistic = |number: usize| {
            (self.step)();
            let outcome = simulate(
                &rows[0],
                self.models[0].1,
                &mut self.seed.with(&number).rng(),
            );
            let [smaller, larger] = [0, 1].map(|which| {
                let (request, fit) = self.models[which];
                let refit = request
                    .refit(fit, Arc::new(rows[which].with_outcome(outcome.clone())))
                    .run(executor);
                refit
                    .ok()
                    .filter(|refit| refit.search.converged)
                    .as_ref()
                    .map(log_lik)
            });
            Some(2.0 * (larger? - smaller?))
        };
        Ok(self.numbers.clone().filter_map(statistic).collect())
    }
}
