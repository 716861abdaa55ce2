//! Whether Markov chains have mixed, and how many independent draws they are worth, as Vehtari,
//! Gelman, Simpson, Carpenter and Bürkner (2021) define these.

use super::dense::{dot, sum};
use super::distributions::normal_quantile;

/// The diagnostics of one quantity.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mixing {
    /// Rank-normalised split R-hat: the larger of that of the draws and of their distances from
    /// the median.
    pub rhat: f64,
    /// The effective size of the ranks.
    pub ess_bulk: f64,
    /// The lesser effective size of the 5% and 95% quantiles.
    pub ess_tail: f64,
    /// The Monte Carlo standard error of the mean.
    pub mcse: f64,
}

impl Mixing {
    /// From draws that run chain after chain. A constant has none, nor have chains under four long.
    pub fn of(draws: &[f64], n_chains: usize) -> Option<Self> {
        let (length, mut sorted) = (draws.len() / n_chains, draws.to_vec());
        sorted.sort_unstable_by(f64::total_cmp);
        if length < 4 || !(sorted[sorted.len() - 1] - sorted[0]).is_normal() {
            return None;
        }
        let half = length / 2;
        let halves: Vec<f64> = draws
            .chunks_exact(length)
            .flat_map(|chain| chain[..half].iter().chain(&chain[length - half..]))
            .copied()
            .collect();
        let median = quantile(&sorted, 0.5);
        let folded: Vec<f64> = halves.iter().map(|draw| (draw - median).abs()).collect();
        let scores: Vec<f64> = (0..halves.len())
            .map(|rank| normal_score(rank as f64, halves.len()))
            .collect();
        let bulk = Halves::new(rank_normalised(&halves, &scores), half);
        let of_quantile = |probability| {
            let end = quantile(&sorted, probability);
            Halves::new(
                halves.iter().map(|draw| f64::from(*draw <= end)).collect(),
                half,
            )
            .effective_size()
        };
        Some(Self {
            rhat: bulk
                .rhat()
                .max(Halves::new(rank_normalised(&folded, &scores), half).rhat()),
            ess_bulk: bulk.effective_size(),
            ess_tail: of_quantile(0.05).min(of_quantile(0.95)),
            mcse: (variance(draws) / Halves::new(halves, half).effective_size()).sqrt(),
        })
    }
}

/// A quantile of sorted values, as R and NumPy interpolate it. It is NaN if there are none.
pub fn quantile(sorted: &[f64], probability: f64) -> f64 {
    let place = probability * sorted.len().saturating_sub(1) as f64;
    let at = |place: f64| sorted.get(place as usize).copied().unwrap_or(f64::NAN);
    at(place.floor()) + place.fract() * (at(place.ceil()) - at(place.floor()))
}

/// The unbiased variance.
pub fn variance(values: &[f64]) -> f64 {
    let mean = sum(values) / values.len() as f64;
    values
        .iter()
        .map(|value| (value - mean).powi(2))
        .sum::<f64>()
        / (values.len() as f64 - 1.0)
}

/// Blom's score of a rank that counts from 0.
fn normal_score(rank: f64, n: usize) -> f64 {
    normal_quantile((rank + 0.625) / (n as f64 + 0.25))
}

fn rank_normalised(values: &[f64], scores: &[f64]) -> Vec<f64> {
    let mut order: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut normalised, mut rank) = (vec![0.0; values.len()], 0);
    for tied in order.chunk_by(|a, b| a.0 == b.0) {
        let score = if tied.len() == 1 {
            scores[rank]
        } else {
            normal_score(rank as f64 + (tied.len() - 1) as f64 / 2.0, values.len())
        };
        tied.iter()
            .for_each(|&(_, place)| normalised[place] = score);
        rank += tied.len();
    }
    normalised
}

/// Half chains, each centred on its own mean.
struct Halves {
    centred: Vec<f64>,
    length: usize,
    /// The mean variance within them, and the estimate of the whole variance.
    within: f64,
    whole: f64,
}

impl Halves {
    fn new(mut centred: Vec<f64>, length: usize) -> Self {
        let centre = |half: &mut [f64]| {
            let mean = sum(half) / length as f64;
            half.iter_mut().for_each(|draw| *draw -= mean);
            mean
        };
        let means: Vec<f64> = centred.chunks_exact_mut(length).map(centre).collect();
        let square = dot(&centred, &centred) / centred.len() as f64;
        Self {
            centred,
            length,
            within: square * length as f64 / (length as f64 - 1.0),
            whole: square + variance(&means),
        }
    }

    fn rhat(&self) -> f64 {
        (self.whole / self.within).sqrt()
    }

    /// By Geyer's initial monotone sequence of pairs of autocorrelations.
    fn effective_size(&self) -> f64 {
        let total = self.centred.len() as f64;
        if self.whole == 0.0 {
            return total;
        }
        let correlation = |lag: usize| {
            let products: f64 = self
                .centred
                .chunks_exact(self.length)
                .map(|half| dot(&half[lag..], half))
                .sum();
            1.0 - (self.within - products / total) / self.whole
        };
        let (mut even, mut odd, mut lag) = (1.0, correlation(1), 1);
        let (mut time, mut least) = (-1.0, f64::INFINITY);
        while lag + 3 < self.length && even + odd > 0.0 {
            least = least.min(even + odd);
            time += 2.0 * least;
            (even, odd, lag) = (correlation(lag + 1), correlation(lag + 2), lag + 2);
        }
        let last = if even + odd >= 0.0 {
            even
        } else {
            even.max(0.0)
        };
        total / (time + last).max(total.log10().recip())
    }
}
