//! How far other coefficients lie from a fit's, in its standard errors.

use crate::fit::{Fit, State, Uncertainty};
use crate::numeric::orthogonal::{LEAST_OWN_SHARE, Orthogonal};
use crate::numeric::{Matrix, Vector};

pub(in crate::diagnose) struct Metric<'a> {
    fit: &'a Fit,
    factor: &'a Matrix,
    /// The coefficients that have a finite estimate.
    estimated: Vec<usize>,
    /// Takes their changes to independent standard normals.
    whitener: Matrix,
}

/// The factor of a fit's covariance, unless it is a posterior.
pub(super) fn factor(fit: &Fit) -> Option<&Matrix> {
    match &fit.uncertainty {
        Uncertainty::Normal(normal) if normal.factor.ncols() > 0 => Some(&normal.factor),
        _ => None,
    }
}

impl<'a> Metric<'a> {
    pub(in crate::diagnose) fn of(fit: &'a Fit) -> Option<Self> {
        let factor = factor(fit)?;
        let estimated: Vec<usize> = (0..fit.coefficients.len())
            .filter(|&k| fit.states[k] == State::Finite)
            .collect();
        // From the factor and not the covariance, so that awkward units cost no digits.
        let loadings =
            (!estimated.is_empty()).then(|| factor.select_rows(&estimated).transpose())?;
        let whitener = Orthogonal::new(loadings, None, LEAST_OWN_SHARE)
            .to_original()
            .transpose()
            / (factor.ncols() as f64).sqrt();
        Some(Self {
            fit,
            factor,
            estimated,
            whitener,
        })
    }

    pub(in crate::diagnose) fn estimated(&self) -> impl ExactSizeIterator<Item = usize> {
        self.estimated.iter().copied()
    }

    pub(in crate::diagnose) fn std_error(&self, coefficient: usize) -> f64 {
        self.factor.row(coefficient).norm()
    }

    /// `δᵀV⁻¹δ`, where `δ` is the change in the coefficients and `V` is their covariance.
    pub(in crate::diagnose) fn squared_distance(&self, coefficients: &[f64]) -> f64 {
        let changes = self
            .estimated()
            .map(|k| coefficients[k] - self.fit.coefficients[k]);
        (&self.whitener * Vector::from_iterator(self.estimated.len(), changes)).norm_squared()
    }
}
