//! Grows and prunes regression and classification trees, after Breiman and others (1984).
//!
//! `tally` says how well one prediction serves some rows, `grow` splits them greedily, and `prune`
//! cuts the tree back to the size that predicts best in cross-validation.

mod grow;
mod prune;
mod tally;

use rand::RngExt;
use rand_distr::Binomial;

use self::grow::Grower;
use self::tally::Outcomes;
use super::splits::exposure;
use super::{Fit, Request, Search, Tree};
use crate::Result;
use crate::design::Matrices;
use crate::numeric::Seed;
use crate::spec::Method;

/// The folds that choose a tree's size.
const FOLDS: usize = 10;

/// How many of each row's observations are in each fold, fold after fold.
fn deal(rows: &Matrices, seed: Seed) -> Vec<Vec<f64>> {
    let mut rng = seed.with("pruning").rng();
    let mut folds = vec![vec![0.0; rows.n_rows()]; FOLDS];
    for row in 0..rows.n_rows() {
        let mut left = rows.frequency(row) as u64;
        for (dealt, fold) in folds.iter_mut().enumerate() {
            let chance = 1.0 / (FOLDS - dealt) as f64;
            let count = Binomial::new(left, chance).map_or(0, |count| rng.sample(count));
            fold[row] = count as f64;
            left -= count;
        }
    }
    folds
}

pub(super) fn fit(request: &Request) -> Result<Fit> {
    let rows = &*request.matrices;
    let outcomes = Outcomes::of(rows);
    let grower = Grower::new(rows, &outcomes);
    let counts: Vec<f64> = (0..rows.n_rows()).map(|row| rows.frequency(row)).collect();
    let grown = grower.grow(&counts);
    let penalty = prune::best_penalty(&grower, &grown, &counts, &deal(rows, request.seed));
    let mut tree = Tree {
        nodes: grow::pruned(&grown, penalty),
        n_leaves_grown: grown.len().div_ceil(2),
        parameters: Vec::new(),
    };
    if rows.family.is_count() && rows.family.parameter.is_some() {
        tree.parameters = vec![tree.log_theta(rows)];
    }
    Ok(Fit {
        method: Method::Tree,
        n_params: tree.nodes.len().div_ceil(2),
        search: Search {
            converged: true,
            ..Search::default()
        },
        tree: Some(tree),
        ..Fit::default()
    })
}

impl Tree {
    /// The moment estimate of `log(theta)`.
    fn log_theta(&self, rows: &Matrices) -> f64 {
        let (mut excess, mut squares) = (0.0, 0.0);
        for (row, count) in rows.outcome.iter().enumerate() {
            let mean = self.leaf(rows, row).prediction[0] * exposure(rows, row);
            excess += rows.frequency(row) * ((count - mean).powi(2) - mean);
            squares += rows.frequency(row) * mean * mean;
        }
        -(excess / squares).max(1e-8).ln()
    }
}
