//! Fits every model by maximum likelihood, in batches that keep only what the ranking needs.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Judge;
use super::least_squares::{Regression, Triangle};
use super::mixture::Mixture;
use crate::Result;
use crate::fit::{Executor, Fit, Job, Request};
use crate::numeric::Digest;
use crate::numeric::parallel::pieces;
use crate::results::Criteria;
use crate::results::selection::{MOST_LISTED, Ranked};
use crate::select::field::{Field, Part};
use crate::select::ranking_key;
use crate::spec::{Criterion, FamilyName};

/// The most batches, which are also the pieces that shards share out.
const MOST_BATCHES: usize = 64;
/// Least-squares subsets are so quick that fewer than this are not worth a batch.
const LEAST_SQUARES_BATCH: usize = 1024;

/// Turns a likelihood into the criterion.
#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Scorer {
    pub(super) criterion: Criterion,
    pub(super) n_obs: f64,
    pub(super) dispersion: Option<f64>,
}

/// One model's likelihood and criterion.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Scored {
    pub(super) log_lik: f64,
    pub(super) n_params: usize,
    pub(super) criterion: f64,
    pub(super) converged: bool,
}

impl Scorer {
    fn score(self, fit: &Fit, log_jacobian: f64) -> std::result::Result<Scored, String> {
        let log_lik = fit
            .likelihood
            .map_or(f64::NAN, |likelihood| likelihood.log_lik)
            + log_jacobian;
        let n_params = fit.n_params + usize::from(self.dispersion.is_some());
        let criteria = Criteria::new(
            log_lik / self.dispersion.unwrap_or(1.0),
            n_params,
            self.n_obs,
        );
        let criterion = match self.criterion {
            _ if !log_lik.is_finite() => return Err("its likelihood is not finite".into()),
            Criterion::Aic => criteria.aic,
            Criterion::Bic => criteria.bic,
            _ => criteria.aicc.ok_or_else(|| {
                format!("AICc needs two more observations than its {n_params} parameters")
            })?,
        };
        Ok(Scored {
            log_lik,
            n_params,
            criterion,
            converged: fit.search.converged,
        })
    }

    pub(super) fn describe(self, scored: &Scored) -> Ranked {
        let ranked = Ranked {
            n_params: Some(scored.n_params),
            log_lik: Some(scored.log_lik),
            ..Ranked::default()
        };
        match self.dispersion {
            Some(_) => Ranked {
                qaicc: Some(scored.criterion),
                ..ranked
            },
            None => {
                let Criteria { aic, aicc, bic } =
                    Criteria::new(scored.log_lik, scored.n_params, self.n_obs);
                Ranked {
                    aic: Some(aic),
                    aicc,
                    bic: Some(bic),
                    ..ranked
                }
            }
        }
    }
}

/// What some models gave.
#[derive(Serialize, Deserialize)]
pub(super) struct Found {
    /// Each model's score, or why it has none.
    pub(super) models: Vec<std::result::Result<Scored, String>>,
    /// The coefficients of every subset that could be among those listed.
    pub(super) leaders: Vec<(usize, Vec<f64>)>,
    /// The coefficients and then the predictions, where they are averaged.
    pub(super) mixture: Mixture,
    /// Whether any of their variances is corrected for few groups.
    pub(super) corrected: bool,
}

/// What all the batches share.
struct Search<'a> {
    judge: &'a Judge,
    field: &'a Field,
    scorer: Scorer,
    triangle: Option<Triangle>,
    /// The full model's fit, which its subsets start from.
    parent: Option<Fit>,
    step: Box<dyn Fn() + Send + Sync>,
}

#[derive(Serialize)]
struct Batch<'a> {
    /// Stands for the search, whose rows would be too slow to hash for each batch.
    content: Option<Digest>,
    models: Range<usize>,
    #[serde(skip)]
    search: &'a Search<'a>,
}

impl Search<'_> {
    /// Whether an entrant's fits are corrected for few groups. Only an average uses their errors.
    fn is_corrected(&self, entrant: usize) -> bool {
        self.judge.predictions.is_some() && self.field.entrants[entrant].request.corrected
    }

    fn request(&self, model: usize, part: &Part) -> Request {
        let entrant = self.field.entrant_of(model);
        let whole = &self.judge.requests[entrant];
        let (matrices, corrected) = (part.of(&whole.matrices), self.is_corrected(entrant));
        match &self.parent {
            // A subset can have larger variances than the full model, and need more nodes.
            Some(parent) => Request {
                nodes: whole.nodes,
                corrected,
                ..whole.refit(parent, matrices)
            },
            None => Request {
                matrices,
                corrected,
                ..whole.clone()
            },
        }
    }

    /// All that the batches depend on.
    fn content(&self) -> Digest {
        let Self {
            judge,
            field,
            scorer,
            ..
        } = self;
        let terms: Vec<Vec<u16>> = field
            .subsets
            .iter()
            .flat_map(|subsets| {
                (0..subsets.len())
                    .map(|subset| subsets.terms(subset).map(|term| term as u16).collect())
            })
            .collect();
        let formulas: Vec<String> = field
            .entrants
            .iter()
            .map(|entrant| (*entrant.spec.formula).to_string())
            .collect();
        let grids = judge
            .predictions
            .as_ref()
            .map(|predictions| &predictions.rows);
        // Predictions are put back on the outcome's own scale, which the requests do not hold.
        let transforms = field
            .entrants
            .iter()
            .flat_map(|entrant| &entrant.design.response.transform);
        let bases: Vec<&Vec<f64>> = transforms.map(|transform| &transform.values).collect();
        Digest::of(&(
            bases,
            &judge.requests,
            Vec::from_iter((0..field.entrants.len()).map(|entrant| self.is_corrected(entrant))),
            &judge.jacobians,
            formulas,
            terms,
            grids,
            scorer,
        ))
    }
}

impl Job for Batch<'_> {
    const KIND: &'static str = "ranking";
    type Output = Found;

    fn run(&self, executor: &Executor) -> Result<Found> {
        let Search {
            judge,
            field,
            scorer,
            ..
        } = self.search;
        let mut found = Found {
            models: Vec::new(),
            leaders: Vec::new(),
            mixture: Mixture::empty(),
            corrected: false,
        };
        let mut regression = self.search.triangle.as_ref().map(Regression::new);
        let mut leaders: Vec<(f64, usize, Vec<f64>)> = Vec::new();
        for model in self.models.clone() {
            let part = field.part(model);
            let mut request = None;
            let fit = match &mut regression {
                Some(regression) => Ok(regression.fit(&part.columns)),
                None => request
                    .insert(self.search.request(model, &part))
                    .run(executor),
            };
            (self.search.step)();
            let log_jacobian = judge
                .jacobians
                .as_ref()
                .map_or(0.0, |each| each[field.entrant_of(model)]);
            let fitted = fit.map_err(|error| error.details().message.clone());
            let (scored, fit) =
                match fitted.and_then(|fit| Ok((scorer.score(&fit, log_jacobian)?, fit))) {
                    Ok(both) => both,
                    Err(cause) => {
                        found.models.push(Err(cause));
                        continue;
                    }
                };
            found.models.push(Ok(scored));
            found.corrected |= fit.is_corrected();
            let mut moments = judge.coefficients.moments(field, model, &part, &fit);
            let rank = ranking_key(scored.criterion);
            let place = leaders.partition_point(|leader| leader.0 <= rank);
            if field.subsets.is_some() && place < MOST_LISTED {
                leaders.insert(
                    place,
                    (
                        rank,
                        model,
                        moments.iter().map(|(value, _)| *value).collect(),
                    ),
                );
                leaders.truncate(MOST_LISTED);
            }
            if let Some(predictions) = &judge.predictions {
                predictions.add_moments(field, model, &part, request.as_ref(), &fit, &mut moments);
                moments
                    .iter_mut()
                    .for_each(|(_, variance)| *variance *= scorer.dispersion.unwrap_or(1.0));
                found.mixture.merge(Mixture {
                    criterion: scored.criterion,
                    moments,
                });
            }
        }
        found.leaders = leaders
            .into_iter()
            .map(|(_, model, values)| (model, values))
            .collect();
        Ok(found)
    }
}

pub(super) fn run(
    judge: &Judge,
    field: &Field,
    scorer: Scorer,
    executor: &Executor,
) -> Result<Found> {
    let (full, searches) = (&judge.requests[0], field.subsets.is_some());
    let is_plain = full.matrices.random.is_empty();
    let is_least_squares =
        searches && is_plain && full.matrices.family.name == FamilyName::Gaussian;
    let search = Search {
        judge,
        field,
        scorer,
        triangle: is_least_squares.then(|| Triangle::new(&full.matrices)),
        parent: (searches && !is_plain)
            .then(|| executor.run(full).ok())
            .flatten(),
        step: executor.progress("models", field.len() as u64),
    };
    let content = executor.store.as_ref().map(|_| search.content());
    let size = field.len().div_ceil(MOST_BATCHES).max(if is_least_squares {
        LEAST_SQUARES_BATCH
    } else {
        1
    });
    let batch = |models| Batch {
        content,
        models,
        search: &search,
    };
    let batches: Vec<Batch<'_>> = pieces(0..field.len(), size).map(batch).collect();
    let mut all = Found {
        models: Vec::with_capacity(field.len()),
        leaders: Vec::new(),
        mixture: Mixture::empty(),
        corrected: false,
    };
    for found in executor.run_all(&batches) {
        let found = found?;
        all.models.extend(found.models);
        all.leaders.extend(found.leaders);
        all.mixture.merge(found.mixture);
        all.corrected |= found.corrected;
    }
    Ok(all)
}
