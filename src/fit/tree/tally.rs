//! Sums over some rows, and how well one prediction serves them.
//!
//! Each row has a weight `w` and an amount `s`, and a node predicts `Σs / Σw`. Counts are judged by
//! the Poisson deviance, and all else by squared error, which for categories is the Gini index.

use crate::design::{Matrices, Moments};
use crate::fit::splits::exposure;

/// The sums of some observations.
#[derive(Debug, Clone)]
pub(super) struct Tally {
    pub(super) count: f64,
    pub(super) weight: f64,
    /// One sum, or one a category.
    pub(super) amounts: Vec<f64>,
}

impl Tally {
    pub(super) fn add(&mut self, times: f64, other: &Self) {
        self.count += times * other.count;
        self.weight += times * other.weight;
        self.amounts
            .iter_mut()
            .zip(&other.amounts)
            .for_each(|(sum, amount)| *sum += times * amount);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Amounts are taken about their mean, so that their squares keep their digits.
    Amounts {
        centre: f64,
    },
    Counts,
    Shares,
}

/// What one observation of each row adds to a tally.
pub(super) struct Outcomes {
    kind: Kind,
    width: usize,
    /// The weight, the amount, and which sum the amount goes to.
    rows: Vec<(f64, f64, usize)>,
}

impl Outcomes {
    pub(super) fn of(rows: &Matrices) -> Self {
        let kind = match rows.family {
            family if family.is_continuous() => Kind::Amounts {
                centre: Moments::of(&rows.outcome, rows.weights.frequencies.as_deref()).mean,
            },
            family if family.is_count() => Kind::Counts,
            _ => Kind::Shares,
        };
        let of_row = |(row, &value): (usize, &f64)| match kind {
            Kind::Amounts { centre } => (rows.size(row), rows.size(row) * (value - centre), 0),
            Kind::Counts => (exposure(rows, row), value, 0),
            Kind::Shares if rows.family.n_categories > 0 => (1.0, 1.0, value as usize),
            Kind::Shares => (rows.size(row), value, 0),
        };
        Self {
            kind,
            width: rows.family.n_categories.max(1),
            rows: rows.outcome.iter().enumerate().map(of_row).collect(),
        }
    }

    pub(super) fn empty(&self) -> Tally {
        Tally {
            count: 0.0,
            weight: 0.0,
            amounts: vec![0.0; self.width],
        }
    }

    pub(super) fn add(&self, tally: &mut Tally, row: usize, count: f64) {
        let (weight, amount, slot) = self.rows[row];
        tally.count += count;
        tally.weight += count * weight;
        tally.amounts[slot] += count * amount;
    }

    /// The fit of a tally's own mean. A split gains the scores of its parts, less that of the whole.
    pub(super) fn score(&self, tally: &Tally) -> f64 {
        tally
            .amounts
            .iter()
            .map(|&amount| self.score_of(tally.weight, amount))
            .sum()
    }

    /// The score of one observation in a leaf of its own, which no split can pass.
    pub(super) fn best_score(&self, row: usize) -> f64 {
        self.score_of(self.rows[row].0, self.rows[row].1)
    }

    fn score_of(&self, weight: f64, amount: f64) -> f64 {
        match self.kind {
            _ if weight <= 0.0 => 0.0,
            Kind::Counts if amount <= 0.0 => 0.0,
            Kind::Counts => 2.0 * amount * (amount / weight).ln(),
            _ => amount * amount / weight,
        }
    }

    /// What a node predicts. A probability or a rate is drawn towards that of the `root` by one
    /// observation, so that no outcome is impossible.
    pub(super) fn prediction(&self, tally: &Tally, root: &Tally) -> Vec<f64> {
        if let Kind::Amounts { centre } = self.kind {
            return vec![centre + tally.amounts[0] / tally.weight];
        }
        let (prior, spread) = match self.kind {
            Kind::Counts => (root.weight / root.count, 0.0),
            _ => (1.0, self.width.max(2) as f64),
        };
        let of_root = |amount: f64| (amount + 0.01) / (root.weight + 0.01 * spread);
        let drawn =
            |(own, all): (&f64, &f64)| (own + prior * of_root(*all)) / (tally.weight + prior);
        tally.amounts.iter().zip(&root.amounts).map(drawn).collect()
    }

    /// The error of a prediction in one observation, less a part that no prediction changes.
    pub(super) fn loss(&self, prediction: &[f64], row: usize) -> f64 {
        let (weight, amount, slot) = self.rows[row];
        match self.kind {
            Kind::Amounts { centre } => {
                (prediction[0] - centre) * (weight * (prediction[0] - centre) - 2.0 * amount)
            }
            Kind::Counts => 2.0 * (weight * prediction[0] - amount * prediction[0].ln()),
            Kind::Shares => {
                weight * prediction.iter().map(|share| share * share).sum::<f64>()
                    - 2.0 * amount * prediction[slot]
            }
        }
    }
}
