//! How well a posterior predicts each observation, were it left out.

use serde::{Deserialize, Serialize};

use crate::family::{Batch, Derivatives, Outcome};
use crate::fit::{Executor, Fit, Groups, Job, Request, Uncertainty, linear_predictors};
use crate::numeric::dense::{column, column_mut};
use crate::numeric::parallel::pieces;
use crate::numeric::vector::exp;
use crate::numeric::{Matrix, parallel, psis};
use crate::{Error, Result};

/// The most log-densities that are worked out, over all rows and draws, unless that leaves fewer
/// than `LEAST_DRAWS`.
const MOST_DENSITIES: usize = 400_000_000;
const LEAST_DRAWS: usize = 400;

/// The job of scoring a posterior by Pareto smoothed importance sampling.
#[derive(Debug, Serialize)]
pub struct LeaveOneOut<'a> {
    /// What was fitted.
    pub request: &'a Request,
    /// Its fit, which the request determines.
    #[serde(skip)]
    pub fit: &'a Fit,
}

/// The scores of one observation of each row.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Pointwise {
    /// The log predictive density, were it left out.
    pub elpd: Vec<f64>,
    /// The log predictive density with it kept in.
    pub fitted: Vec<f64>,
    /// The shape of the importance weights' tail. Above 0.7, they cannot be trusted.
    pub pareto_k: Vec<f64>,
}

impl Job for LeaveOneOut<'_> {
    const KIND: &'static str = "leave-one-out";
    type Output = Pointwise;

    fn run(&self, _executor: &Executor) -> Result<Pointwise> {
        let Uncertainty::Draws(posterior) = &self.fit.uncertainty else {
            return Err(Error::new("only a posterior has a leave-one-out score")
                .help("use `method: bayes`"));
        };
        let (matrices, family) = (&self.request.matrices, self.request.matrices.family.build());
        let (p, n_parameters) = (self.fit.coefficients.len(), self.fit.parameters.len());
        let stride = posterior
            .effects
            .len()
            .div_ceil((MOST_DENSITIES / matrices.n_rows()).max(LEAST_DRAWS));
        let draws = || posterior.effects.iter().step_by(stride);
        let blocks = parallel::map(pieces(0..matrices.n_rows(), 128), |rows| {
            let block = matrices.select_rows(&rows.collect::<Vec<_>>());
            let sizes = block
                .weights
                .sizes
                .clone()
                .unwrap_or_else(|| vec![1.0; block.n_rows()]);
            let mut log_densities = Matrix::zeros(block.n_rows(), draws().len());
            for (k, (draw, effects)) in draws().enumerate() {
                let (coefficients, rest) = column(&posterior.draws, *draw).split_at(p);
                let predictors = linear_predictors(&block, coefficients, effects, Groups::Own);
                let batch = Batch {
                    values: &block.outcome,
                    sizes: &sizes,
                    predictors: predictors.as_slice(),
                    parameters: &rest[..n_parameters],
                };
                family.evaluate(
                    batch,
                    Derivatives {
                        log_density: column_mut(&mut log_densities, k),
                        ..Derivatives::default()
                    },
                );
            }
            let mut by_row = log_densities.transpose();
            let of_row = |row: usize| {
                let (own, constant) = (
                    column_mut(&mut by_row, row),
                    family.constant(Outcome {
                        value: block.outcome[row],
                        size: sizes[row],
                    }),
                );
                let highest = own.iter().copied().fold(f64::MIN, f64::max);
                let fitted = highest
                    + (own.iter().map(|value| exp(value - highest)).sum::<f64>()
                        / own.len() as f64)
                        .ln();
                let psis::LeftOut { elpd, pareto_k } = psis::leave_one_out(own);
                (elpd + constant, fitted + constant, pareto_k)
            };
            (0..block.n_rows()).map(of_row).collect::<Vec<_>>()
        });
        let (elpd, fitted, pareto_k) = blocks.into_iter().flatten().collect();
        Ok(Pointwise {
            elpd,
            fitted,
            pareto_k,
        })
    }
}
