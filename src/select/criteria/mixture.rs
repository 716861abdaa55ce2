//! Averages estimates over models, each with the weight `exp(-criterion / 2)`.

use serde::{Deserialize, Serialize};

/// The weighted mean of some estimates, and the variance of their mixture: the mean of each
/// model's own variance, plus the variance between the models (Burnham and Anderson, 2004).
///
/// An estimate that is NaN in any model stays NaN.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Mixture {
    /// The criterion that one model would need, to weigh as much as all those merged.
    pub(super) criterion: f64,
    /// Each mean and variance.
    pub(super) moments: Vec<(f64, f64)>,
}

impl Mixture {
    pub(super) fn empty() -> Self {
        Self {
            criterion: f64::INFINITY,
            moments: Vec::new(),
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        if self.criterion == f64::INFINITY {
            *self = other;
            return;
        }
        let lead = 0.5 * (self.criterion - other.criterion);
        let (own, share) = (1.0 / (1.0 + lead.exp()), 1.0 / (1.0 + (-lead).exp()));
        for ((mean, variance), (other_mean, other_variance)) in
            self.moments.iter_mut().zip(other.moments)
        {
            let gap = other_mean - *mean;
            *mean = own * *mean + share * other_mean;
            *variance = own * *variance + share * other_variance + own * share * gap * gap;
        }
        self.criterion = self.criterion.min(other.criterion) - 2.0 * (-lead.abs()).exp().ln_1p();
    }
}
