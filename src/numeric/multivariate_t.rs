//! The largest absolute value of correlated t statistics, for simultaneous tests and intervals
//! (Hothorn, Bretz and Westfall 2008).
//!
//! With standard normals `Zᵢ` of correlations `ρᵢⱼ`, exactly one is the largest in size, so
//!
//! ```text
//! P(max |Z| > w) = 2 Σᵢ P(Zᵢ > w and Zᵢ ≥ |Zⱼ| for all j) = 2 Σᵢ E Φ(−max(w, τᵢ)),
//! τᵢ = maxⱼ max(rⱼ / (1 − ρᵢⱼ), −rⱼ / (1 + ρᵢⱼ)),   rⱼ = Zⱼ − ρᵢⱼ Zᵢ.
//! ```
//!
//! The residuals `r` are independent of `Zᵢ`, and the thresholds `τ` do not depend on `w`. One fixed
//! quasi-random sample of them therefore gives a tail that falls continuously with `w`, whose
//! relative error shrinks as it gets small, and which tests and intervals share.

use std::f64::consts::TAU;

use super::distributions::{normal_cdf, positive_root, studentised_upper};
use super::{Matrix, dense};

/// The points of the sample, unless their product with the size of the problem passes `MOST_WORK`.
const MOST_POINTS: usize = 1 << 16;
const FEWEST_POINTS: usize = 1 << 12;
const MOST_WORK: usize = 1 << 24;
const POINTS_AT_ONCE: usize = 1 << 10;
/// Each point gives the thresholds of this many statistics, which take turns.
const THRESHOLDS_A_POINT: usize = 8;
/// Thresholds are counted in bins of this width, up to where the normal tail is nothing.
const BIN: f64 = 1.0 / 128.0;
const N_BINS: usize = 12 * 128;

/// The distribution of the largest of some correlated statistics.
#[derive(Debug, Clone)]
pub struct MaximumT {
    /// At the start of each bin: `Σᵢ P(τᵢ ≤ w)` within the bin, and `P(max |Z| > w)`.
    bins: Vec<(f64, f64)>,
}

impl MaximumT {
    /// For statistics with this correlation matrix, which may be singular.
    pub fn new(correlations: &Matrix) -> Self {
        let all = 0..correlations.nrows();
        let repeats = |i: usize| (0..i).any(|j| correlations[(i, j)].abs() > 1.0 - 1e-10);
        let distinct: Vec<usize> = all.filter(|&i| !repeats(i)).collect();
        let correlations = correlations
            .select_rows(&distinct)
            .select_columns(&distinct);
        let counts = thresholds(&correlations);
        let unit = distinct.len() as f64 / counts.iter().sum::<f64>();
        let mut below = counts[0];
        let mut bins = Vec::with_capacity(N_BINS + 1);
        for count in &counts[1..] {
            bins.push((unit * (below + 0.5 * count), 0.0));
            below += count;
        }
        let mut tail = 2.0 * bins[N_BINS].0 * normal_cdf(-BIN * N_BINS as f64);
        bins[N_BINS].1 = tail;
        for k in (0..N_BINS).rev() {
            let [start, end] = [k, k + 1].map(|edge| normal_cdf(-BIN * edge as f64));
            tail += 2.0 * bins[k].0 * (start - end);
            bins[k].1 = tail;
        }
        Self { bins }
    }

    fn normal_upper(&self, w: f64) -> f64 {
        let k = ((w / BIN) as usize).min(N_BINS);
        let (end, beyond) = match self.bins.get(k + 1) {
            Some(next) => (normal_cdf(-BIN * (k + 1) as f64), next.1),
            None => (0.0, 0.0),
        };
        // The whole is known to be 1, and the sample's error in it lies where the tail is large.
        let whole = self.bins[0].1;
        let tail = beyond + 2.0 * self.bins[k].0 * (normal_cdf(-w) - end);
        (tail + (1.0 - whole) * (tail / whole).powi(2)).min(1.0)
    }

    /// `P(max |T| > t)`.
    pub fn upper(&self, t: f64, df: f64) -> f64 {
        studentised_upper(|w| self.normal_upper(w), t.abs(), df)
    }

    /// The `t` with `P(max |T| ≤ t) = p`.
    pub fn quantile(&self, p: f64, df: f64) -> f64 {
        positive_root(|t| self.upper(t, df), 1.0 - p, 2.5)
    }
}

/// How many thresholds are 0 or less, and then how many are in each bin and past the last.
fn thresholds(correlations: &Matrix) -> Vec<f64> {
    let size = correlations.nrows();
    let (values, axes) = dense::eigen(correlations.clone());
    let rank = values.iter().filter(|&&value| value > 1e-12).count();
    let factor = Matrix::from_fn(rank, size, |k, i| axes[(i, k)] * values[k].sqrt());
    let steps = prime_roots(rank.next_multiple_of(2));
    let n_points = (MOST_WORK / (size * rank)).clamp(FEWEST_POINTS, MOST_POINTS);
    let (mut counts, mut turn) = (vec![0.0; N_BINS + 2], 0);
    for first in (0..n_points).step_by(POINTS_AT_ONCE) {
        // Box and Muller's transformation of Richtmyer's sequence.
        let normals = Matrix::from_fn(rank, POINTS_AT_ONCE, |k, point| {
            let uniform = |k: usize| ((first + point + 1) as f64 * steps[k]).fract();
            let radius = libm::sqrt(-2.0 * libm::log(1.0 - uniform(k & !1)));
            radius * libm::cos(TAU * (uniform(k | 1) + 0.25 * (k % 2) as f64))
        });
        for z in dense::cross(&factor, &normals).as_slice().chunks(size) {
            for _ in 0..size.min(THRESHOLDS_A_POINT) {
                turn = (turn + 1) % size;
                let others = z.iter().zip(dense::column(correlations, turn)).enumerate();
                // The mirror image of the point is as likely, and gives a second threshold.
                let mut both = [0.0_f64; 2];
                for (_, (other, rho)) in others.filter(|(j, _)| *j != turn) {
                    let residual = other - rho * z[turn];
                    let (up, down) = (residual / (1.0 - rho), residual / (1.0 + rho));
                    both = [both[0].max(up).max(-down), both[1].max(-up).max(down)];
                }
                for threshold in both {
                    counts[((threshold / BIN).ceil() as usize).min(N_BINS + 1)] += 1.0;
                }
            }
        }
    }
    counts
}

/// The square roots of the first primes.
fn prime_roots(count: usize) -> Vec<f64> {
    let is_prime = |n: &u32| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
    let primes = (2..).filter(is_prime).take(count);
    primes.map(|prime| f64::from(prime).sqrt()).collect()
}
