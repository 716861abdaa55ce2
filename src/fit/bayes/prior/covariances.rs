//! The priors of the covariance matrices: one for each standard deviation, and LKJ for the
//! correlations (Lewandowski, Kurowicka and Joe 2009).
//!
//! Priors that the user gives are on a term's effects as written. The default is on those of its
//! centred columns, so that the intercept is that of the middle of the data.

use rand_chacha::ChaCha8Rng;

use super::Scales;
use super::density::{draw, log_density, rounded};
use crate::design::Structure;
use crate::fit::bayes::coordinates::correlation_root;
use crate::fit::engine::{Block, Problem};
use crate::fit::posterior::InForce;
use crate::numeric::Matrix;
use crate::numeric::dense::column;
use crate::spec::{Prior, Priors};

/// The prior of one block.
pub(super) struct OnCovariance {
    /// Turns the block's conditioned effects into those that the prior is on.
    to_prior: Matrix,
    std_devs: Vec<Prior>,
    /// LKJ's shape.
    shape: f64,
}

impl OnCovariance {
    pub(super) fn resolve(
        problem: &Problem<'_>,
        block: &Block,
        priors: &Priors,
        scales: &Scales,
        in_force: &mut Vec<InForce>,
    ) -> Self {
        let (term, written) = (
            &problem.terms[block.term],
            &problem.matrices.random[block.term],
        );
        let (members, width) = (&block.members[..block.size], written.columns.ncols());
        if written.structure == Structure::Shared {
            let prior = Prior::Half {
                df: 1.0,
                scale: scales.predictor,
            };
            in_force.push(InForce::default(
                format!("sd({})", problem.group_name(block.term)),
                prior,
                "on the size of its curved part",
            ));
            return Self {
                to_prior: Matrix::identity(1, 1),
                std_devs: vec![prior],
                shape: 1.0,
            };
        }
        let own = |effect: &usize| {
            members
                .iter()
                .any(|&member| term.to_user[(*effect, member)] != 0.0)
        };
        let effects: Vec<usize> = (0..term.to_user.nrows()).filter(own).collect();
        // Each effect's column, in terms of orthonormal ones, of which an intercept's is the first.
        let mut columns = term.from_user.select_rows(members).select_columns(&effects);
        let has_intercept = column(&written.columns, 0)
            .iter()
            .all(|value| *value == 1.0);
        let centred = has_intercept
            && width > 1
            && block.size > 1
            && priors.sd.is_none()
            && priors.cor.is_none();
        let mut uncentred = columns.clone();
        for intercept in (0..block.size)
            .step_by(width)
            .filter(|_| has_intercept && block.size > 1)
        {
            columns
                .view_mut((intercept, intercept + 1), (1, width - 1))
                .fill(0.0);
        }
        let mut to_prior = Matrix::identity(block.size, block.size);
        if centred {
            uncentred.copy_from(&columns);
        }
        uncentred.solve_upper_triangular_mut(&mut to_prior);

        let how = if centred {
            "with the term's predictors centred"
        } else {
            ""
        };
        let std_dev = |(place, &effect): (usize, &usize)| {
            // As written, an intercept far from the data also has to undo the slopes.
            let scale = scales.predictor
                * if centred {
                    columns.column(place).norm().recip()
                } else {
                    to_prior.row(place).norm()
                };
            let prior = priors.sd.unwrap_or(Prior::Half {
                df: 3.0,
                scale: rounded(scale),
            });
            in_force.push(InForce {
                effect: Some((block.term, Some(effect))),
                ..InForce::either("sd", prior, priors.sd.is_none(), how)
            });
            prior
        };
        let std_devs = effects.iter().enumerate().map(std_dev).collect();
        let shape = if let Some(Prior::Lkj(shape)) = priors.cor {
            shape
        } else {
            2.0
        };
        if block.size > 1 {
            in_force.push(InForce {
                effect: Some((block.term, None)),
                ..InForce::either("cor", Prior::Lkj(shape), priors.cor.is_none(), how)
            });
        }
        Self {
            to_prior,
            std_devs,
            shape,
        }
    }

    /// The log-density of a block's Cholesky factor. It adds its derivatives to `slopes`.
    pub(super) fn log_density(&self, root: &Matrix, slopes: &mut Matrix) -> f64 {
        let (size, power, mut sum) = (root.nrows(), 2.0 * (self.shape - 1.0), 0.0);
        for (i, &prior) in self.std_devs.iter().enumerate() {
            let entry = |j: usize| {
                (j..size)
                    .map(|k| self.to_prior[(i, k)] * root[(k, j)])
                    .sum::<f64>()
            };
            let std_dev = (0..size).map(|j| entry(j).powi(2)).sum::<f64>().sqrt();
            let (value, slope) = log_density(prior, std_dev);
            // LKJ's determinant, and the Jacobians from standard deviations and correlations to the
            // covariance matrix, and from that to its factor.
            let (of_std_dev, of_pivot) = (power + size as f64, power + (size - i) as f64);
            sum += value - of_std_dev * std_dev.ln() + of_pivot * root[(i, i)].ln();
            slopes[(i, i)] += of_pivot / root[(i, i)];
            for j in 0..size {
                let pull = (slope - of_std_dev / std_dev) * entry(j) / std_dev;
                (j..size).for_each(|k| slopes[(k, j)] += pull * self.to_prior[(i, k)]);
            }
        }
        sum
    }

    /// A square root of a covariance matrix that is drawn from the prior.
    pub(super) fn draw(&self, rng: &mut ChaCha8Rng) -> Matrix {
        let size = self.std_devs.len();
        let mut root = Matrix::zeros(size, size);
        for (i, &prior) in self.std_devs.iter().enumerate() {
            let std_dev = draw(prior, rng);
            let partials =
                (0..i).map(|j| draw(Prior::Lkj(self.shape + 0.5 * (size - 2 - j) as f64), rng));
            correlation_root(
                &mut root,
                i,
                std_dev,
                partials.map(|partial| (partial, (1.0 - partial * partial).sqrt())),
            );
        }
        self.to_prior.solve_upper_triangular_mut(&mut root);
        root
    }
}
