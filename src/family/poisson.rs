//! A count whose variance equals its mean, with the log link.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::jet::Jet;
use super::special::{bounded_exp, incomplete_gamma, log_factorial};
use super::{Batch, Derivatives, Family, Outcome, Shape, weighted_mean};

pub(super) struct Poisson;

/// A random count with this mean.
pub(super) fn draw_count(mean: f64, rng: &mut ChaCha8Rng) -> f64 {
    // The sampler takes neither a mean of zero nor one so large that the count is the mean.
    rand_distr::Poisson::new(mean).map_or(mean, |counts| rng.sample(counts))
}

impl Family for Poisson {
    fn shape(&self) -> Shape {
        Shape::with_parameters(0)
    }

    fn evaluate(&self, batch: Batch<'_>, mut out: Derivatives<'_>) {
        for (row, (count, &eta)) in batch.values.iter().zip(batch.predictors).enumerate() {
            let mean = bounded_exp(eta);
            let curve = [count * eta - mean, count - mean, -mean, -mean];
            out.write(row, &Jet::along([1.0], curve));
        }
    }

    fn constant(&self, outcome: Outcome) -> f64 {
        -log_factorial(outcome.value)
    }

    fn start(
        &self,
        values: &[f64],
        _sizes: &[f64],
        offsets: &[f64],
        frequencies: &[f64],
    ) -> Vec<f64> {
        let least = 0.1 / frequencies.iter().sum::<f64>();
        let count = weighted_mean(frequencies, |row| values[row]).max(least);
        let largest = offsets.iter().copied().fold(f64::MIN, f64::max);
        let exposure = weighted_mean(frequencies, |row| (offsets[row] - largest).exp());
        vec![(count / exposure).ln() - largest]
    }

    fn information(&self, _size: f64, predictors: &[f64], _parameters: &[f64]) -> f64 {
        bounded_exp(predictors[0])
    }

    fn mean(&self, predictors: &[f64], _parameters: &[f64], out: &mut [f64]) {
        out[0] = bounded_exp(predictors[0]);
    }

    fn variance(&self, _size: f64, predictors: &[f64], _parameters: &[f64]) -> f64 {
        bounded_exp(predictors[0])
    }

    fn cumulative(&self, outcome: Outcome, predictors: &[f64], _parameters: &[f64]) -> (f64, f64) {
        let mean = bounded_exp(predictors[0]);
        let under = |count: f64| {
            if count > 0.0 {
                incomplete_gamma(count, mean).1
            } else {
                0.0
            }
        };
        (under(outcome.value), under(outcome.value + 1.0))
    }

    fn draw(
        &self,
        _size: f64,
        predictors: &[f64],
        _parameters: &[f64],
        rng: &mut ChaCha8Rng,
    ) -> f64 {
        draw_count(bounded_exp(predictors[0]), rng)
    }
}
