//! From a linear mixed model's objective to its optimum, and from there to its fit.

use super::{Deviance, Scale, no_residual};
use crate::Result;
use crate::fit::optimise::{
    Objective, Optimum, TOLERANCE, Thoroughness, best_of_starts, minimise, spread,
};
use crate::fit::{Fit, Normal, Start, Uncertainty};
use crate::numeric::{Matrix, Vector};

/// Group variances this many times the residual variance leave the latter no digits.
const LARGEST_RATIO: f64 = 1e12;

impl Deviance<'_> {
    /// Finds the optimum, from a parent's if there is one.
    pub fn minimum(&mut self, parent: Option<&Start>) -> Result<Optimum> {
        let (problem, space) = (self.problem, self.space().clone());
        let inherited = parent.and_then(|parent| {
            let variance = parent
                .parameters
                .first()
                .map_or(1.0, |log_sigma| (2.0 * log_sigma).exp());
            problem.point_from(&space, &[], &parent.covariances, variance)
        });
        let thoroughness = if inherited.is_some() {
            Thoroughness::Quick
        } else {
            Thoroughness::Full
        };
        let start = inherited.unwrap_or_else(|| self.rough_start());
        let first = minimise(self, start, None, TOLERANCE)
            .filter(|optimum| optimum.point.amax() < LARGEST_RATIO);
        Ok(best_of_starts(
            self,
            first.ok_or_else(no_residual)?,
            &problem.groups_of_blocks(),
            thoroughness,
        ))
    }

    /// A point whose variances are of the right order.
    fn rough_start(&mut self) -> Vector {
        let mut point = self.space().start(&[], 0.3);
        for _ in 0..8 {
            if self.evaluate(&point).is_none() {
                break;
            }
            let factor;
            (point, factor) = self.rescaled(&point);
            if factor < 4.0 || point.amax() > LARGEST_RATIO {
                break;
            }
        }
        point
    }

    /// The fit at the optimum, where the objective must be, with these conditioned coefficients.
    pub fn fit(&mut self, optimum: &Optimum, coefficients: &Vector, uncertainty: bool) -> Fit {
        let (problem, space, variance) = (self.problem, self.space().clone(), self.variance);
        let (p, has_sigma) = (coefficients.len(), problem.shape.parameters == 1);
        let mut fit = problem.estimates(&if has_sigma {
            coefficients.push(self.log_sigma())
        } else {
            coefficients.clone()
        });
        let modes = self.modes();
        fit.random = problem.random_fits(
            &space,
            &optimum.point,
            variance,
            &self.products.system,
            &self.roots,
            modes.as_slice(),
        );
        fit.search = optimum.search;
        fit.dispersion = (!has_sigma && self.scale == Scale::Profiled).then_some(variance);

        let own = self.coefficient_factor();
        let mut normal = Normal::default();
        let mut log_sigma = Matrix::zeros(1, 0);
        if uncertainty {
            let mut whitening = Matrix::identity(p, p);
            own.solve_upper_triangular_mut(&mut whitening);
            let observe = |deviance: &Self| {
                let factor = &whitening * deviance.coefficient_factor();
                let covariance = &factor * factor.transpose();
                std::iter::once(deviance.log_sigma())
                    .chain(covariance.iter().copied())
                    .collect()
            };
            let mut spread = spread(self, optimum, &Matrix::zeros(0, 0), observe);
            fit.search.converged &= spread.is_minimum;
            if self.scale == Scale::Profiled {
                // Given the ratios of the variances, their common scale varies by itself.
                let (std_dev, last) = (
                    (2.0 * self.residual_df()).sqrt().recip(),
                    spread.point.ncols(),
                );
                spread.point = spread.point.insert_column(last, 0.0);
                spread.observed = spread.observed.insert_column(last, 0.0);
                spread.observed[(0, last)] = std_dev;
                (0..p).for_each(|k| spread.observed[(1 + k * (p + 1), last)] = 2.0 * std_dev);
            }
            log_sigma = spread.observed.rows(0, 1).into();
            let absolute = (spread.point + &optimum.point * &log_sigma * 2.0) * variance;
            normal.covariance_factors =
                problem.covariance_factors(&space, &absolute.insert_columns(0, p, 0.0));
            let sensitivity = |column: nalgebra::DVectorView<'_, f64>| {
                Matrix::from_iterator(p, p, column.iter().skip(1).copied())
            };
            if has_sigma {
                normal.sensitivities = spread.observed.column_iter().map(sensitivity).collect();
            }
        }
        let mut factor = own.resize(problem.fixed.n_free(), p + log_sigma.ncols(), 0.0);
        if has_sigma {
            factor
                .view_mut((p, p), log_sigma.shape())
                .copy_from(&log_sigma);
        }
        normal.factor = &problem.fixed.to_user * factor;
        fit.uncertainty = Uncertainty::Normal(normal);
        fit
    }
}
