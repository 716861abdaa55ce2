//! Finds the terms whose columns stand in for one another between models.
//!
//! `a * x` and `a / x` are one model, since `x = a₁:x + a₂:x`. The coefficient of `a₂:x` is a
//! difference of slopes in the first and a slope in the second, and `x` is absent from the second
//! without being zero. Any such linear relation among the columns of two models lets them give the
//! same predictions with different values of each coefficient in it, so none of those has an
//! average. The relations are found from the columns, and so do not depend on how a term is spelt.

use crate::design::Design;
use crate::numeric::Matrix;
use crate::numeric::dense::column;
use crate::numeric::orthogonal::{LEAST_OWN_SHARE, Orthogonal};
use crate::select::candidates::Candidates;
use crate::select::subsets::Subsets;

/// The distinct fixed columns of some designs.
struct Columns {
    /// Each of them in a basis of them all, which has the same relations in far fewer rows.
    coordinates: Matrix,
    /// For each design, the position there of each of its columns, after that of any thresholds.
    of_design: Vec<Vec<usize>>,
    /// The coefficient that each column belongs to. The thresholds' constant has none.
    coefficients: Vec<Option<usize>>,
}

impl Columns {
    fn of(candidates: &Candidates, positions: &[Vec<usize>]) -> Self {
        let ones = vec![1.0; candidates.design().matrices.n_rows()];
        let mut distinct: Vec<(Option<usize>, &[f64])> = Vec::new();
        let mut of_design = Vec::new();
        for (candidate, positions) in candidates.members.iter().zip(positions) {
            let fixed = &candidate.design.matrices.fixed;
            let thresholds = has_thresholds(&candidate.design).then_some((None, &ones[..]));
            let own = (0..fixed.ncols()).map(|k| (Some(positions[k]), column(fixed, k)));
            let place = |(coefficient, values)| {
                let is_same = |(other, theirs): &(Option<usize>, &[f64])| {
                    *other == coefficient && are_equal(values, theirs)
                };
                distinct.iter().position(is_same).unwrap_or_else(|| {
                    distinct.push((coefficient, values));
                    distinct.len() - 1
                })
            };
            of_design.push(thresholds.into_iter().chain(own).map(place).collect());
        }
        let cells = distinct.iter().flat_map(|(_, values)| values.iter());
        let all = Matrix::from_vec(ones.len(), distinct.len(), cells.copied().collect());
        Self {
            coordinates: Orthogonal::new(all, None, 4.0 * f64::EPSILON).coordinates,
            of_design,
            coefficients: distinct.iter().map(|(each, _)| *each).collect(),
        }
    }

    fn decompose(&self, columns: &[usize]) -> Orthogonal {
        let selected = self.coordinates.select_columns(columns);
        Orthogonal::new(selected, None, LEAST_OWN_SHARE)
    }

    /// The coefficients in each linear relation among some of the columns.
    fn relations(&self, columns: &[usize]) -> Vec<Vec<usize>> {
        let members = |(_, weights): (usize, Vec<f64>)| {
            let present = columns.iter().zip(weights).filter(|(_, by)| *by != 0.0);
            Vec::from_iter(present.map(|(&column, _)| self.coefficients[column]))
        };
        let relations = self.decompose(columns).null_space().into_iter();
        // A column of zeros, as that of an empty cell, stands in for nothing.
        let shared = relations.map(members).filter(|members| members.len() > 1);
        shared
            .map(|members| members.into_iter().flatten().collect())
            .collect()
    }
}

fn has_thresholds(design: &Design) -> bool {
    !design.threshold_names().is_empty()
}

/// Products of three numbers or more round differently in another order.
fn are_equal(first: &[f64], second: &[f64]) -> bool {
    let mut pairs = first.iter().zip(second);
    pairs.all(|(a, b)| (a - b).abs() <= 1e-12 * a.abs())
}

/// The coefficients that take part in such a relation. `positions` numbers each candidate's
/// coefficients, and only those of the first equation are given.
pub(super) fn overlapping(candidates: &Candidates, positions: &[Vec<usize>]) -> Vec<usize> {
    let columns = Columns::of(candidates, positions);
    if columns.coordinates.is_empty() {
        return Vec::new();
    }
    match &candidates.subsets {
        Some(subsets) => among_subsets(candidates.design(), subsets, &columns, &positions[0]),
        None => among_pairs(&columns),
    }
}

/// A relation among terms that every subset has is the same in all of them.
fn among_subsets(
    design: &Design,
    subsets: &Subsets,
    columns: &Columns,
    positions: &[usize],
) -> Vec<usize> {
    let is_optional = |coefficient: &usize| {
        let mut own = design.fixed.columns.iter().zip(positions);
        own.any(|(column, position)| {
            position == coefficient && !subsets.kept.contains(&column.term)
        })
    };
    let relations = columns.relations(&columns.of_design[0]).into_iter();
    relations
        .filter(|members| members.iter().any(is_optional))
        .flatten()
        .collect()
}

/// Many models can have more columns between them than there are rows or groups, and those would
/// be related by chance. So the models are taken two at a time, each without its aliased columns.
fn among_pairs(columns: &Columns) -> Vec<usize> {
    // One name can have different values, as under two codings of a factor.
    let names = &columns.coefficients;
    let repeated = (0..names.len()).filter(|&k| names[..k].contains(&names[k]));
    let mut found: Vec<usize> = repeated.filter_map(|k| names[k]).collect();
    if columns
        .relations(&Vec::from_iter(0..names.len()))
        .is_empty()
    {
        return found;
    }
    let estimable = |own: &Vec<usize>| -> Vec<usize> {
        let kept = columns.decompose(own).kept;
        kept.into_iter().map(|k| own[k]).collect()
    };
    let models: Vec<Vec<usize>> = columns.of_design.iter().map(estimable).collect();
    for (position, first) in models.iter().enumerate() {
        for second in &models[..position] {
            let added = second.iter().filter(|column| !first.contains(column));
            let both = Vec::from_iter(first.iter().chain(added).copied());
            found.extend(columns.relations(&both).into_iter().flatten());
        }
    }
    found
}
