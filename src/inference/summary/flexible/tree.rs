//! A tree in the words of its data.

use indexmap::IndexMap;

use crate::describe::scatter;
use crate::design::Design;
use crate::fit::{Rule, Tree};
use crate::inference::Meanings;
use crate::results::Variable;
use crate::results::flexible::{Condition, TreeNode, TreeSummary};

/// The conditions of a split's first and second child.
fn conditions(design: &Design, rule: &Rule) -> [Condition; 2] {
    let layout = &design.fixed;
    let variable_of = |column: usize| {
        let meaning = Meanings::new(design).of(layout, &layout.columns[column], None);
        Variable {
            level: None,
            ..meaning.variables.into_iter().next().unwrap_or_default()
        }
    };
    match rule {
        Rule::Below { column, threshold } => {
            let either = Condition {
                variable: variable_of(*column),
                ..Condition::default()
            };
            [
                Condition {
                    below: Some(*threshold),
                    ..either.clone()
                },
                Condition {
                    at_least: Some(*threshold),
                    ..either
                },
            ]
        }
        Rule::Among { columns, first } => {
            let part = layout.columns[columns.start].parts[0];
            let levels = design.variables[part.variable].levels().unwrap_or_default();
            // Where every level has a column, no row is without one.
            let sides = || levels.iter().zip(&first[usize::from(!part.contrast)..]);
            [true, false].map(|side| Condition {
                variable: variable_of(columns.start),
                levels: sides()
                    .filter(|(_, goes_first)| **goes_first == side)
                    .map(|(level, _)| level.clone())
                    .collect(),
                ..Condition::default()
            })
        }
    }
}

pub(crate) fn summarise(design: &Design, tree: &Tree) -> TreeSummary {
    let mut nodes = vec![TreeNode::default(); tree.nodes.len()];
    let mut importance: IndexMap<String, f64> = IndexMap::new();
    for (position, node) in tree.nodes.iter().enumerate() {
        (nodes[position].n_obs, nodes[position].prediction) =
            (node.n_obs as u64, node.prediction.clone());
        if let Some(split) = &node.split {
            nodes[position].children = Some(split.children);
            let conditions = conditions(design, &split.rule);
            *importance
                .entry(conditions[0].variable.name.clone())
                .or_default() += split.gain;
            split
                .children
                .into_iter()
                .zip(conditions)
                .for_each(|(child, condition)| nodes[child].condition = Some(condition));
        }
    }
    let total: f64 = importance.values().sum();
    importance.values_mut().for_each(|gain| *gain /= total);
    importance.sort_by(|_, a, _, b| b.total_cmp(a));
    let mut summary = TreeSummary {
        n_leaves: nodes.len().div_ceil(2),
        n_leaves_grown: tree.n_leaves_grown,
        nodes,
        importance,
        ..TreeSummary::default()
    };
    add_steps(design, &mut summary);
    summary
}

/// The steps of a tree of amounts or counts that has one predictor, which is numeric.
fn add_steps(design: &Design, summary: &mut TreeSummary) {
    let (rows, first) = (&design.matrices, usize::from(design.fixed.has_intercept()));
    let is_amount =
        (rows.family.is_continuous() || rows.family.is_count()) && rows.offset.is_none();
    if !is_amount
        || rows.fixed.ncols() != first + 1
        || !rows.factors.is_empty()
        || summary.n_leaves < 2
    {
        return;
    }
    let values = rows.fixed.column(first);
    // Each node comes before its children, and the lower child first, so the leaves rise.
    let mut start = values.min();
    for node in &summary.nodes {
        start = node
            .condition
            .as_ref()
            .and_then(|condition| condition.at_least)
            .unwrap_or(start);
        summary.steps.extend(
            node.children
                .is_none()
                .then_some((start, node.prediction[0])),
        );
    }
    summary.steps.extend(
        summary
            .steps
            .last()
            .map(|&(_, height)| (values.max(), height)),
    );
    summary.observed = scatter(Vec::from_iter(
        values.iter().copied().zip(rows.outcome.iter().copied()),
    ));
}
