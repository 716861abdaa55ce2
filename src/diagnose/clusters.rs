//! Whether a few groups are of two kinds, as when the model lacks a factor at their level.
//!
//! A quantile plot of twenty effects hardly shows that, since the groups' own predictors were
//! fitted without the factor and have blurred it. So the two kinds and those predictors are fitted
//! together. Normal values split too, and simulation says how well.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::numeric::dense::{add_scaled, dot};
use crate::numeric::orthogonal::{LEAST_OWN_SHARE, Orthogonal};
use crate::numeric::{Matrix, Seed, Vector};

/// With more groups than this, the quantile plot is enough.
pub(super) const MOST_GROUPS: usize = 100;
/// Beyond the number of predictors.
const FEWEST_GROUPS: usize = 8;
/// One group by itself is an outlier, which the test of normality finds better.
const FEWEST_OF_A_KIND: usize = 2;
const ROUNDS: usize = 3;
/// Simulation stops once so many normal samples have split as well (Besag and Clifford 1991).
const ENOUGH_AS_GOOD: usize = 20;
const MOST_SIMULATED: usize = 10_000;

/// The best division of some effects into two kinds.
pub(super) struct TwoKinds {
    pub(super) p_value: f64,
    /// The effects, had the predictors been fitted beside the kinds.
    pub(super) sharpened: Vec<f64>,
}

impl TwoKinds {
    /// Of several draws of the effects, the one that splits about as well as most. `predictors`
    /// has one row a group.
    pub(super) fn of(draws: &[Vec<f64>], predictors: &Matrix) -> Option<Self> {
        let n = predictors.nrows();
        let with_constant = predictors.clone().insert_column(0, 1.0);
        let basis = Orthogonal::new(with_constant, None, LEAST_OWN_SHARE).basis / (n as f64).sqrt();
        if n < basis.ncols() + FEWEST_GROUPS {
            return None;
        }
        let of_draw = |effects: &Vec<f64>| split(Vector::from_column_slice(effects), &basis);
        let mut splits = Vec::from_iter(draws.iter().map(of_draw));
        splits.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (share, sharpened) = splits.swap_remove(draws.len() / 2);
        let (mut rng, mut n_simulated, mut n_as_good) = (Seed::new(0).rng(), 0, 0);
        while n_as_good < ENOUGH_AS_GOOD && n_simulated < MOST_SIMULATED {
            let normal = Vector::from_fn(n, |_, _| rng.sample(StandardNormal));
            n_as_good += usize::from(split(normal, &basis).0 >= share);
            n_simulated += 1;
        }
        Some(Self {
            p_value: (n_as_good + 1) as f64 / (n_simulated + 1) as f64,
            sharpened: sharpened.data.into(),
        })
    }
}

/// Of the variance that an orthonormal basis leaves, the share that two kinds explain; and the
/// sharpened values. Each round tries every cut in the order that the last one left.
fn split(values: Vector, basis: &Matrix) -> (f64, Vector) {
    let (n, by_group) = (values.len(), basis.transpose());
    let residuals = &values - basis * basis.tr_mul(&values);
    let (mut sharpened, mut explained) = (residuals.clone(), 0.0);
    let mut order: Vec<usize> = (0..n).collect();
    for _ in 0..ROUNDS {
        order.sort_by(|&a, &b| sharpened[a].total_cmp(&sharpened[b]));
        // The indicator of the lower kind: its product with the residuals, and with the basis.
        let (mut sum, mut overlap) = (0.0, vec![0.0; basis.ncols()]);
        let mut shift = None;
        for (count, &group) in (1..=n - FEWEST_OF_A_KIND).zip(&order) {
            sum += residuals[group];
            add_scaled(&mut overlap, 1.0, by_group.column(group).as_slice());
            let own = count as f64 - dot(&overlap, &overlap);
            if count >= FEWEST_OF_A_KIND && own > 1e-6 && sum * sum / own > explained {
                explained = sum * sum / own;
                shift = Some(Vector::from_column_slice(&overlap) * (sum / own));
            }
        }
        let Some(shift) = shift else { break };
        sharpened = &residuals + basis * shift;
    }
    (explained / residuals.norm_squared(), sharpened)
}
