//! Looks for a better optimum from other starts. With few groups a likelihood can have several,
//! and those on the boundary are the likeliest to be only local.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Objective, Optimum, TOLERANCE, is_singular, minimise};
use crate::numeric::{Matrix, Seed};

/// With fewer groups than this for each entry of a covariance matrix, even an optimum inside the
/// boundary is checked.
const FEW_GROUPS_PER_ENTRY: usize = 6;

/// How hard to look.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Thoroughness {
    /// For a model's own fit.
    Full,
    /// For a refit from its parent's optimum.
    Quick,
}

/// The best optimum found from the first one and from other starts, with the objective left there.
/// `n_groups` gives the number of groups that have each covariance matrix.
pub fn best_of_starts(
    objective: &mut impl Objective,
    first: Optimum,
    n_groups: &[usize],
    thoroughness: Thoroughness,
) -> Optimum {
    let space = objective.space().clone();
    let few = |block: usize| n_groups[block] < FEW_GROUPS_PER_ENTRY * space.blocks[block].1.len();
    let doubtful = |&block: &usize| {
        let several = space.blocks[block].0 > 1 && few(block) && thoroughness == Thoroughness::Full;
        several || !first.search.converged || is_singular(space.block(&first.point, block))
    };
    let doubtful: Vec<usize> = (0..space.blocks.len()).filter(doubtful).collect();
    let starts_for = |&block: &usize| match (thoroughness, space.blocks[block].0) {
        (Thoroughness::Full, size) if size > 1 && few(block) => 4 * size.min(4),
        (Thoroughness::Full, size) => size.min(3),
        (Thoroughness::Quick, _) => 1,
    };
    let Some(n_starts) = doubtful.iter().map(starts_for).max() else {
        return first;
    };
    let (mut rng, mut best) = (Seed::new(0).rng(), first);
    let mut iterations = best.search.iterations;
    for attempt in 0..n_starts {
        let mut start = best.point.clone();
        for &block in &doubtful {
            let size = space.blocks[block].0;
            // After a round start come thin ones, since optima differ in which way they point.
            let root = match attempt {
                0 => Matrix::identity(size, size),
                _ => Matrix::from_fn(size, 1 + attempt % size, |_, _| {
                    0.6 * rng.sample::<f64, _>(StandardNormal)
                }),
            };
            space.set_block(&mut start, block, &(&root * root.transpose()));
        }
        let Some(other) = minimise(objective, start, None, TOLERANCE) else {
            continue;
        };
        iterations += other.search.iterations;
        let margin = if other.search.converged && !best.search.converged {
            -1e-6
        } else {
            1e-6
        };
        if other.at.value < best.at.value - margin {
            best = other;
        }
    }
    objective.evaluate(&best.point);
    best.search.iterations = iterations;
    best
}
