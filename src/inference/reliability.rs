//! How much of the spread in the groups' own estimates is true variance (Raudenbush and Bryk).

use super::algebra::root;
use super::nesting::{Nesting, terms_of};
use super::working::{Sums, Working};
use crate::fit::Fit;
use crate::numeric::Vector;

/// For each random coefficient of a grouping, term after term, the mean of `τ / (τ + v)`.
///
/// `v` is the sampling variance of the coefficient when it is estimated from one group's rows
/// alone, the variance of any groups within it included. Groups with too few rows for such an
/// estimate are left out, and if all are, there is no answer.
pub(super) fn reliabilities(
    working: &Working<'_>,
    nesting: &Nesting,
    fit: &Fit,
    grouping: usize,
) -> Option<Vector> {
    let matrices = working.matrices;
    let terms: Vec<usize> = terms_of(matrices, grouping).collect();
    let variances: Vec<f64> = terms
        .iter()
        .flat_map(|&k| fit.random[k].covariance.diagonal().data.as_vec().clone())
        .collect();
    let (width, equations) = (variances.len(), working.shape.equations);
    let columns = |row: usize, argument: usize, out: &mut [f64]| {
        let mut start = 0;
        for term in terms.iter().filter(|_| argument < equations) {
            let values = matrices.random[*term].columns.row(row);
            let slots = out[start + argument * values.len()..].iter_mut();
            slots.zip(&values).for_each(|(slot, value)| *slot = *value);
            start += equations * values.len();
        }
    };
    let shares = |group: Sums| {
        let full_rank = root(&group.information).ncols() == width;
        let sampling = group
            .information
            .cholesky()
            .filter(|_| full_rank)?
            .inverse();
        Some(Vector::from_fn(width, |k, _| {
            variances[k] / (variances[k] + sampling[(k, k)])
        }))
    };
    let each = working.by_cluster(&nesting.chain_from(grouping), true, width, &columns, shares);
    let count = each.iter().flatten().count() as f64;
    Some(each.into_iter().flatten().reduce(|sum, own| sum + own)? / count)
}
