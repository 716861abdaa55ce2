//! A value for every parameter of a model: the estimates, one draw, or one refit.

use super::Fit;
use crate::numeric::Matrix;

/// A point in a model's parameter space.
#[derive(Debug, Clone, PartialEq)]
pub struct Parameters {
    /// As [`Fit::coefficients`].
    pub coefficients: Vec<f64>,
    /// As [`Fit::parameters`].
    pub family: Vec<f64>,
    /// Each random term's covariance matrix.
    pub covariances: Vec<Matrix>,
    /// Each smooth's effects in turn, where they count as uncertain. It is usually empty.
    pub smooths: Vec<f64>,
}

impl Parameters {
    /// A fit's estimates.
    pub fn of(fit: &Fit) -> Self {
        Self {
            coefficients: fit.coefficients.clone(),
            family: fit.parameters.clone(),
            smooths: Vec::new(),
            covariances: fit
                .random
                .iter()
                .map(|term| term.covariance.clone())
                .collect(),
        }
    }

    /// The coefficients, the family's parameters, each covariance matrix column after column, and
    /// then the smooths' effects.
    pub fn flat(&self) -> Vec<f64> {
        let covariances = self.covariances.iter().flatten();
        self.coefficients
            .iter()
            .chain(&self.family)
            .chain(covariances)
            .chain(&self.smooths)
            .copied()
            .collect()
    }

    /// A point of the same model, with the values that [`Parameters::flat`] would give.
    #[must_use]
    pub fn with(&self, flat: &[f64]) -> Self {
        let mut point = self.clone();
        let covariances = point.covariances.iter_mut().flatten();
        let slots = point
            .coefficients
            .iter_mut()
            .chain(&mut point.family)
            .chain(covariances)
            .chain(&mut point.smooths);
        slots.zip(flat).for_each(|(slot, value)| *slot = *value);
        point
    }
}
