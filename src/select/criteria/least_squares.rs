//! Least squares for any subset of some columns, from one triangular factor of them all.
//!
//! With `[X y] = QR`, a regression on some columns of `X` is that on the same columns of `R`, which
//! has only a row for each column. Successive subsets share their first columns, and so their work.

use std::f64::consts::TAU;

use crate::design::Matrices;
use crate::fit::{Fit, Likelihood, Normal, NullDirection, Search, State, Uncertainty};
use crate::numeric::Matrix;
use crate::numeric::dense::{add_scaled, column, dot};
use crate::numeric::orthogonal::{LEAST_OWN_SHARE, Orthogonal};

/// The factor `R`, scaled so that its sums of squares are the data's weighted ones.
pub(super) struct QrFactor {
    factor: Matrix,
    n_obs: f64,
    /// The part of the log-likelihood that comes from the precision weights.
    constant: f64,
}

impl QrFactor {
    pub(super) fn new(rows: &Matrices) -> Self {
        let all = 0..rows.n_rows();
        let net = all
            .clone()
            .map(|row| rows.outcome[row] - rows.offset.as_ref().map_or(0.0, |offset| offset[row]));
        let cells = rows.fixed.iter().copied().chain(net).collect();
        let columns = Matrix::from_vec(rows.n_rows(), rows.fixed.ncols() + 1, cells);
        let weights: Vec<f64> = all.clone().map(|row| rows.weights.product(row)).collect();
        // Nothing is aliased here but rounding: a subset decides that among its own columns.
        let coordinates = Orthogonal::new(columns, Some(&weights), 4.0 * f64::EPSILON).coordinates;
        Self {
            factor: coordinates * weights.iter().sum::<f64>().sqrt(),
            n_obs: rows.n_obs(),
            constant: all
                .map(|row| 0.5 * rows.frequency(row) * rows.size(row).ln())
                .sum(),
        }
    }

    fn outcome(&self) -> &[f64] {
        column(&self.factor, self.factor.ncols() - 1)
    }
}

/// What one more column adds to a regression.
struct Step {
    column: usize,
    /// Its own part, of unit length. It is absent where the column repeats earlier ones.
    direction: Option<Vec<f64>>,
    /// The coefficients, of this and the earlier columns, that give that direction, or else zero.
    recipe: Vec<f64>,
    /// How far the outcome goes in that direction, and what is then left of it.
    reach: f64,
    residual: Vec<f64>,
}

/// A regression that columns are added to and taken from.
pub(super) struct Regression<'a> {
    qr: &'a QrFactor,
    steps: Vec<Step>,
}

impl<'a> Regression<'a> {
    pub(super) fn new(qr: &'a QrFactor) -> Self {
        Self {
            qr,
            steps: Vec::new(),
        }
    }

    fn residual(&self) -> &[f64] {
        self.steps
            .last()
            .map_or(self.qr.outcome(), |step| &step.residual)
    }

    fn push(&mut self, index: usize) {
        let mut own = column(&self.qr.factor, index).to_vec();
        let length = dot(&own, &own).sqrt();
        let mut recipe = vec![0.0; self.steps.len() + 1];
        recipe[self.steps.len()] = 1.0;
        // The second pass removes what rounding left of the first.
        for step in self.steps.iter().chain(&self.steps) {
            if let Some(direction) = &step.direction {
                let share = dot(direction, &own);
                add_scaled(&mut own, -share, direction);
                add_scaled(&mut recipe[..step.recipe.len()], -share, &step.recipe);
            }
        }
        let size = dot(&own, &own).sqrt();
        let (mut residual, mut reach) = (self.residual().to_vec(), 0.0);
        let is_new = size > LEAST_OWN_SHARE * length;
        if is_new {
            own.iter_mut()
                .chain(&mut recipe)
                .for_each(|entry| *entry /= size);
            reach = dot(&own, &residual);
            add_scaled(&mut residual, -reach, &own);
        }
        self.steps.push(Step {
            column: index,
            direction: is_new.then_some(own),
            recipe,
            reach,
            residual,
        });
    }

    /// The fit of these columns, as the engine would give it.
    pub(super) fn fit(&mut self, columns: &[usize]) -> Fit {
        let shared = self
            .steps
            .iter()
            .zip(columns)
            .take_while(|(step, column)| step.column == **column)
            .count();
        self.steps.truncate(shared);
        columns[shared..]
            .iter()
            .for_each(|&column| self.push(column));

        let QrFactor {
            n_obs, constant, ..
        } = *self.qr;
        let (width, outcome) = (columns.len(), self.qr.outcome());
        let rank = self
            .steps
            .iter()
            .filter(|step| step.direction.is_some())
            .count();
        let rounding = f64::EPSILON.powi(2) * dot(outcome, outcome);
        let squares = dot(self.residual(), self.residual()).max(rounding);
        let sigma = (squares / (n_obs - rank as f64)).sqrt();
        let mut fit = Fit {
            n_params: rank + 1,
            coefficients: vec![0.0; width],
            states: vec![State::Finite; width + 1],
            parameters: vec![sigma.ln()],
            likelihood: Some(Likelihood {
                log_lik: constant - 0.5 * n_obs * (1.0 + (TAU * squares / n_obs).ln()),
                restricted: false,
            }),
            search: Search {
                converged: true,
                ..Search::default()
            },
            ..Fit::default()
        };
        let mut factor = vec![0.0; (width + 1) * (width + 1)];
        // The last entry is the standard error of `log σ`.
        factor[width * (width + 2)] = (2.0 * (n_obs - rank as f64)).sqrt().recip();
        for ((k, step), loadings) in self
            .steps
            .iter()
            .enumerate()
            .zip(factor.chunks_mut(width + 1))
        {
            if step.direction.is_some() {
                add_scaled(&mut fit.coefficients[..=k], step.reach, &step.recipe);
                add_scaled(&mut loadings[..=k], sigma, &step.recipe);
            } else {
                fit.states[k] = State::Aliased;
                fit.null_directions.push(NullDirection {
                    state: State::Aliased,
                    direction: step.recipe.clone(),
                });
            }
        }
        fit.uncertainty = Uncertainty::Normal(Normal {
            factor: Matrix::from_vec(width + 1, width + 1, factor),
            ..Normal::default()
        });
        fit
    }
}
