//! A function of a model's parameters, with what is needed to combine it with others.

use crate::numeric::Vector;

/// A coefficient, a mean, a prediction or a contrast of them, before it has a test or an interval.
#[derive(Debug, Clone, Default)]
pub struct Quantity {
    /// Its value at the estimates.
    pub value: f64,
    /// Its weights on the coefficients and family parameters or, if it is not linear, those of its
    /// counterpart on the link scale. They say whether it can be estimated, and at which level.
    pub weights: Vector,
    /// Its derivative along each column of [`crate::fit::Normal::factor`].
    pub loadings: Vector,
    /// Its value at each posterior draw or bootstrap refit.
    pub draws: Vector,
}

impl Quantity {
    /// A weighted sum of quantities of one model.
    pub fn sum<'a>(parts: impl IntoIterator<Item = (f64, &'a Self)>) -> Self {
        let mut total = Self::default();
        let mut size = Vector::default();
        let add = |sum: &mut Vector, weight: f64, part: &Vector| {
            sum.resize_vertically_mut(sum.len().max(part.len()), 0.0);
            sum.rows_mut(0, part.len()).axpy(weight, part, 1.0);
        };
        for (weight, part) in parts {
            total.value += weight * part.value;
            add(&mut total.weights, weight, &part.weights);
            add(&mut size, weight.abs(), &part.weights.abs());
            add(&mut total.loadings, weight, &part.loadings);
            add(&mut total.draws, weight, &part.draws);
        }
        // A coefficient that cancels must take no part in the level or the estimability.
        total.weights.zip_apply(&size, |weight, size| {
            if weight.abs() < 1e-12 * size {
                *weight = 0.0;
            }
        });
        total
    }

    /// This quantity less another.
    #[must_use]
    pub fn less(&self, other: &Self) -> Self {
        Self::sum([(1.0, self), (-1.0, other)])
    }

    /// The product of this quantity and another.
    #[must_use]
    pub fn times(&self, other: &Self) -> Self {
        Self {
            value: self.value * other.value,
            draws: self.draws.component_mul(&other.draws),
            ..Self::sum([(other.value, self), (self.value, other)])
        }
    }

    /// A smooth function of some quantities that are on the scale of a link.
    pub fn function_of(parts: &[Self], function: impl Fn(&[f64]) -> f64) -> Self {
        const STEP: f64 = 1e-5;
        let at =
            |value: &dyn Fn(usize) -> f64| function(&Vec::from_iter((0..parts.len()).map(value)));
        let slope = |k: usize| {
            let moved = |step: f64| at(&|j| parts[j].value + step * f64::from(j == k));
            ((moved(STEP) - moved(-STEP)) / (2.0 * STEP), &parts[k])
        };
        Self {
            value: at(&|k| parts[k].value),
            draws: Vector::from_fn(parts[0].draws.len(), |draw, _| {
                at(&|k| parts[k].draws[draw])
            }),
            ..Self::sum((0..parts.len()).map(slope))
        }
    }

    /// A function of this quantity, given with its derivative.
    #[must_use]
    pub fn map(&self, function: impl Fn(f64) -> f64, slope: impl Fn(f64) -> f64) -> Self {
        Self {
            value: function(self.value),
            weights: self.weights.clone(),
            loadings: &self.loadings * slope(self.value),
            draws: self.draws.map(function),
        }
    }
}
