//! Each independent cluster's share of the gradient, which robust standard errors need.

use super::marginal::{Integration, Marginal};
use super::no_likelihood;
use super::rows::Outcomes;
use crate::Result;
use crate::fit::engine::Problem;
use crate::fit::optimise::Objective;
use crate::fit::{Fit, Request, Uncertainty};
use crate::numeric::{Matrix, Vector};
use crate::spec::Method;

/// The length of a difference, in standard errors.
const STEP: f64 = 1e-3;

/// For a model whose groups nest, the derivative of each outermost group's log-likelihood (a
/// column) along each column of the fit's [`crate::fit::Normal::factor`] (a row).
pub fn cluster_scores(request: &Request, fit: &Fit) -> Result<Matrix> {
    let problem = Problem::new(&request.matrices)?;
    let (Uncertainty::Normal(normal), Some(outermost), true) = (
        &fit.uncertainty,
        problem.layout.levels.last(),
        problem.layout.nested,
    ) else {
        return Err(no_likelihood());
    };
    // One node is Laplace's approximation, and the sixth-order expansion is all but exact.
    let nodes = fit.nodes.unwrap_or(if fit.method == Method::Laplace6 {
        15
    } else {
        1
    });
    let outcomes = Outcomes::new(&problem);
    let mut marginal = Marginal::new(&outcomes, Integration::Quadrature(nodes));
    let estimates = Vector::from_iterator(
        normal.factor.nrows(),
        fit.coefficients.iter().chain(&fit.parameters).copied(),
    );
    let mut moved = |k: usize, step: f64| {
        let free = &problem.fixed.from_user * (&estimates + normal.factor.column(k) * step);
        let mut covariances: Vec<Matrix> = fit
            .random
            .iter()
            .map(|term| term.covariance.clone())
            .collect();
        for (covariance, factor) in covariances.iter_mut().zip(&normal.covariance_factors) {
            covariance
                .iter_mut()
                .zip(&factor.column(k))
                .for_each(|(entry, change)| *entry += step * change);
        }
        marginal.evaluate(&problem.point_from(
            marginal.space(),
            free.as_slice(),
            &covariances,
            1.0,
        )?)?;
        marginal.cluster_log_liks()
    };
    let mut scores = Matrix::zeros(normal.factor.ncols(), outermost.n_groups);
    for k in 0..scores.nrows() {
        let (up, down) = moved(k, STEP)
            .zip(moved(k, -STEP))
            .ok_or_else(no_likelihood)?;
        scores.set_row(k, &((up - down) / (2.0 * STEP)).transpose());
    }
    Ok(scores)
}
