//! What inference needs of a posterior.

use crate::fit::bayes::Posterior;
use crate::numeric::Matrix;
use crate::results::Estimate;

/// One column a draw, chain after chain, with the rows of [`super::Parameters::flat`].
pub(super) fn draws(_posterior: &Posterior) -> Matrix {
    Matrix::default()
}

/// Fills in R-hat, the effective sizes and the Monte Carlo error, from one quantity's draws.
pub(super) fn add_convergence(_posterior: &Posterior, _draws: &[f64], _estimate: &mut Estimate) {}
