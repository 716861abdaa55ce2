//! Splits rows greedily, until the nodes are small or nearly pure.

use std::ops::Range;

use super::tally::{Outcomes, Tally};
use crate::design::Matrices;
use crate::fit::splits::{Node, Rule, Split, level_of};

/// The fewest observations in a node that is split, and in a leaf. These are rpart's defaults.
const FEWEST_TO_SPLIT: f64 = 20.0;
const FEWEST_IN_LEAF: f64 = 7.0;
const DEEPEST: usize = 30;
/// A split must remove this share of the root's error, alone or with the splits beneath it.
const LEAST_GAIN: f64 = 1e-3;

/// The predictors, prepared once for all the trees of a cross-validation.
pub(super) struct Grower<'a> {
    pub(super) rows: &'a Matrices,
    pub(super) outcomes: &'a Outcomes,
    /// Each numeric column, with the rows in its order.
    numbers: Vec<(usize, Vec<u32>)>,
    /// Each factor's columns, with each row's level.
    factors: Vec<(Range<usize>, Vec<u32>)>,
}

/// One tree as it grows.
struct Growth<'a> {
    grower: &'a Grower<'a>,
    counts: &'a [f64],
    root: Tally,
    least_gain: f64,
    nodes: Vec<Node>,
}

/// A node's rows: as they come, and then in the order of each numeric column.
type Members = Vec<Vec<u32>>;

impl<'a> Grower<'a> {
    pub(super) fn new(rows: &'a Matrices, outcomes: &'a Outcomes) -> Self {
        let all = || 0..rows.n_rows() as u32;
        let sorted = |column: usize| {
            let (values, mut order) = (rows.fixed.column(column), Vec::from_iter(all()));
            order.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
            (column, order)
        };
        let is_number =
            |column: &usize| !rows.factors.iter().any(|columns| columns.contains(column));
        let levels = |columns: &Range<usize>| {
            (
                columns.clone(),
                all()
                    .map(|row| level_of(&rows.fixed, columns, row as usize) as u32)
                    .collect(),
            )
        };
        Self {
            rows,
            outcomes,
            numbers: (0..rows.fixed.ncols())
                .filter(is_number)
                .map(sorted)
                .collect(),
            factors: rows.factors.iter().map(levels).collect(),
        }
    }

    /// The tree of these many observations of each row.
    pub(super) fn grow(&self, counts: &[f64]) -> Vec<Node> {
        let all = Vec::from_iter(0..counts.len() as u32);
        let orders = [&all]
            .into_iter()
            .chain(self.numbers.iter().map(|(_, order)| order));
        let members: Members = orders
            .map(|order| {
                order
                    .iter()
                    .copied()
                    .filter(|&row| counts[row as usize] > 0.0)
                    .collect()
            })
            .collect();
        let mut growth = Growth {
            grower: self,
            counts,
            root: self.outcomes.empty(),
            least_gain: 0.0,
            nodes: Vec::new(),
        };
        let (root, error) = growth.tally(&members[0]);
        (growth.root, growth.least_gain) = (root, LEAST_GAIN * error);
        growth.add_node(members, 0);
        pruned(&growth.nodes, growth.least_gain)
    }
}

impl Growth<'_> {
    /// The sums of some rows, and the error of their mean.
    fn tally(&self, rows: &[u32]) -> (Tally, f64) {
        let outcomes = self.grower.outcomes;
        let (mut tally, mut best) = (outcomes.empty(), 0.0);
        for row in rows.iter().map(|&row| row as usize) {
            outcomes.add(&mut tally, row, self.counts[row]);
            best += self.counts[row] * outcomes.best_score(row);
        }
        let error = best - outcomes.score(&tally);
        (tally, error)
    }

    fn add_node(&mut self, members: Members, depth: usize) -> usize {
        let (position, (tally, error)) = (self.nodes.len(), self.tally(&members[0]));
        let prediction = self.grower.outcomes.prediction(&tally, &self.root);
        self.nodes.push(Node {
            n_obs: tally.count,
            prediction,
            split: None,
        });
        if tally.count < FEWEST_TO_SPLIT || depth == DEEPEST || error <= self.least_gain {
            return position;
        }
        let Some((gain, rule)) = self.best_split(&members, &tally) else {
            return position;
        };
        let mut split = Split {
            rule,
            children: [0, 1],
            gain,
        };
        let goes_first = |row: &u32| split.child_of(&self.grower.rows.fixed, *row as usize) == 0;
        let (first, second): (Members, Members) = members
            .into_iter()
            .map(|rows| rows.into_iter().partition(goes_first))
            .unzip();
        split.children = [first, second].map(|members| self.add_node(members, depth + 1));
        self.nodes[position].split = Some(split);
        position
    }

    /// The split that gains most. Of two that differ only by rounding, the earlier is taken.
    fn best_split(&self, members: &Members, whole: &Tally) -> Option<(f64, Rule)> {
        let Grower {
            rows,
            outcomes,
            numbers,
            factors,
        } = self.grower;
        let (mut best, mut to_beat) = (None, 1e-9 * self.least_gain);
        let whole_score = outcomes.score(whole);
        let mut offer = |first: &Tally, second: &Tally, rule: &dyn Fn() -> Rule| {
            if first.count.min(second.count) >= FEWEST_IN_LEAF {
                let gain = outcomes.score(first) + outcomes.score(second) - whole_score;
                if gain > to_beat {
                    (best, to_beat) = (Some((gain, rule())), gain * (1.0 + 1e-10));
                }
            }
        };
        for (&(column, _), order) in numbers.iter().zip(&members[1..]) {
            let (mut first, mut second) = (outcomes.empty(), whole.clone());
            for pair in order.windows(2) {
                let row = pair[0] as usize;
                outcomes.add(&mut first, row, self.counts[row]);
                outcomes.add(&mut second, row, -self.counts[row]);
                let (below, above) = (
                    rows.fixed[(row, column)],
                    rows.fixed[(pair[1] as usize, column)],
                );
                if below < above {
                    offer(&first, &second, &|| Rule::Below {
                        column,
                        threshold: below.midpoint(above).max(below.next_up()),
                    });
                }
            }
        }
        for (columns, levels) in factors {
            let mut by_level = vec![outcomes.empty(); columns.len() + 1];
            for row in members[0].iter().map(|&row| row as usize) {
                outcomes.add(&mut by_level[levels[row] as usize], row, self.counts[row]);
            }
            let mut present: Vec<usize> = (0..by_level.len())
                .filter(|&level| by_level[level].count > 0.0)
                .collect();
            // The best division of the levels respects the order of their means. With several
            // categories no order is sure to hold it, and each category's is tried.
            for slot in 0..whole.amounts.len() {
                let mean = |level: usize| by_level[level].amounts[slot] / by_level[level].weight;
                present.sort_by(|&a, &b| mean(a).total_cmp(&mean(b)));
                let (mut first, mut second) = (outcomes.empty(), whole.clone());
                for (taken, &level) in present.iter().enumerate() {
                    first.add(1.0, &by_level[level]);
                    second.add(-1.0, &by_level[level]);
                    offer(&first, &second, &|| {
                        // A level that this node lacks goes with the majority.
                        let mut sides = vec![first.count >= second.count; by_level.len()];
                        present
                            .iter()
                            .enumerate()
                            .for_each(|(rank, &level)| sides[level] = rank <= taken);
                        Rule::Among {
                            columns: columns.clone(),
                            first: sides,
                        }
                    });
                }
            }
        }
        best
    }
}

/// The subtree that is best under this penalty.
pub(super) fn pruned(nodes: &[Node], penalty: f64) -> Vec<Node> {
    fn copy(nodes: &[Node], position: usize, keep: &[bool], out: &mut Vec<Node>) -> usize {
        let new = out.len();
        out.push(Node {
            split: None,
            ..nodes[position].clone()
        });
        if let Some(mut split) = nodes[position].split.clone().filter(|_| keep[position]) {
            split.children = split.children.map(|child| copy(nodes, child, keep, out));
            out[new].split = Some(split);
        }
        new
    }
    let mut out = Vec::new();
    copy(nodes, 0, &worth_keeping(nodes, penalty), &mut out);
    out
}

/// Whether each node's split, with the best of those beneath it, gains more than its penalties.
pub(super) fn worth_keeping(nodes: &[Node], penalty: f64) -> Vec<bool> {
    let mut surplus = vec![0.0; nodes.len()];
    for (position, node) in nodes.iter().enumerate().rev() {
        if let Some(split) = &node.split {
            let [first, second] = split.children.map(|child| surplus[child]);
            surplus[position] = f64::max(0.0, split.gain - penalty + first + second);
        }
    }
    surplus.iter().map(|surplus| *surplus > 0.0).collect()
}
