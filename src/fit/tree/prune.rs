//! Cost-complexity pruning: each split must gain more than a penalty, which cross-validation sets.

use super::grow::{Grower, pruned, worth_keeping};
use crate::fit::splits::{Node, path};
use crate::numeric::parallel;

/// One penalty for each size that pruning can leave, rising: the geometric mean of those between
/// which that size is best.
fn penalties(nodes: &[Node]) -> Vec<f64> {
    let (mut nodes, mut breaks) = (nodes.to_vec(), vec![0.0]);
    while nodes.len() > 1 {
        // The weakest link is the branch with the least gain for each of its splits.
        let mut branches = vec![(0.0, 0.0); nodes.len()];
        let mut weakest = f64::INFINITY;
        for (position, node) in nodes.iter().enumerate().rev() {
            if let Some(split) = &node.split {
                let [first, second] = split.children.map(|child| branches[child]);
                let (gain, count) = (split.gain + first.0 + second.0, 1.0 + first.1 + second.1);
                branches[position] = (gain, count);
                weakest = weakest.min(gain / count);
            }
        }
        breaks.push(weakest);
        nodes = pruned(&nodes, weakest * (1.0 + 1e-9));
    }
    breaks
        .windows(2)
        .map(|pair| pair[0].sqrt() * pair[1].sqrt())
        .chain([f64::INFINITY])
        .collect()
}

/// The penalty with the least held-out error. `folds` has each fold's observations of each row.
pub(super) fn best_penalty(
    grower: &Grower<'_>,
    grown: &[Node],
    counts: &[f64],
    folds: &[Vec<f64>],
) -> f64 {
    let penalties = penalties(grown);
    if let [only] = penalties[..] {
        return only;
    }
    let total: f64 = counts.iter().sum();
    let errors_of_fold = |held: &Vec<f64>| -> Vec<f64> {
        let training: Vec<f64> = counts
            .iter()
            .zip(held)
            .map(|(all, held)| all - held)
            .collect();
        let nodes = grower.grow(&training);
        let mut as_leaf = vec![0.0; nodes.len()];
        for (row, count) in held.iter().enumerate().filter(|(_, count)| **count > 0.0) {
            for node in path(&nodes, &grower.rows.fixed, row) {
                as_leaf[node] += count * grower.outcomes.loss(&nodes[node].prediction, row);
            }
        }
        let error = |penalty: &f64| {
            let keep = worth_keeping(&nodes, penalty * nodes[0].n_obs / total);
            let mut errors = as_leaf.clone();
            for (position, node) in nodes.iter().enumerate().rev() {
                if let Some(split) = node.split.as_ref().filter(|_| keep[position]) {
                    errors[position] = split.children.iter().map(|&child| errors[child]).sum();
                }
            }
            errors[0]
        };
        penalties.iter().map(error).collect()
    };
    let errors: Vec<Vec<f64>> = parallel::map(folds, errors_of_fold);
    let error = |candidate: usize| errors.iter().map(|fold| fold[candidate]).sum::<f64>();
    // Ties go to the smaller tree.
    let best = (0..penalties.len())
        .rev()
        .min_by(|&a, &b| error(a).total_cmp(&error(b)));
    penalties[best.unwrap_or(0)]
}
