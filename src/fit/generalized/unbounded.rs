//! Finds estimates that are infinite: separation, a count with no overdispersion, no excess zeros.
//!
//! The search runs out along such a direction until the rows that it moves are fitted exactly, and
//! so have no curvature left. The infinite directions are those that move none of the other rows.
//! That is a question of rank, and needs no judgement of how large a coefficient may be.

use super::modes::Modes;
use crate::fit::{Fit, NullDirection, State};
use crate::numeric::Matrix;
use crate::numeric::dense::{cholesky, eigen, map_eigenvalues};

/// A row with less curvature and slope than this is fitted exactly.
const FLAT: f64 = 1e-6;

/// The infinite directions of the free parameters, as columns, given the rows at the optimum and
/// the information there.
pub(super) fn directions(modes: &Modes<'_>, information: &Matrix) -> Matrix {
    let (n_free, stride) = (
        information.nrows(),
        modes.outcomes.problem.shape.arguments(),
    );
    if cholesky(information - Matrix::identity(n_free, n_free) * (100.0 * FLAT)).is_some() {
        return Matrix::zeros(n_free, 0);
    }
    let mut pinned = Vec::with_capacity(modes.second.len());
    for (first, second) in modes
        .first
        .chunks_exact(stride)
        .zip(modes.second.chunks_exact(stride * stride))
    {
        let curved = |i: usize| second[i * (stride + 1)].abs() > FLAT || first[i].abs() > FLAT;
        let entry = |i: usize, j: usize| {
            if curved(i) && curved(j) {
                second[i * stride + j] - first[i] * first[j]
            } else {
                0.0
            }
        };
        let projector = map_eigenvalues(Matrix::from_fn(stride, stride, entry), |value| {
            -f64::from(value.abs() > FLAT)
        });
        pinned.extend(&projector);
    }
    let (sizes, axes) = eigen(modes.outcomes.information(&pinned));
    let rank = sizes
        .iter()
        .filter(|size| **size > 1e-13 * modes.outcomes.values.len() as f64)
        .count();
    axes.columns(rank, n_free - rank).into()
}

/// Marks what takes part in these directions as infinite.
pub(super) fn mark(fit: &mut Fit, modes: &Modes<'_>, directions: &Matrix) {
    let fixed = &modes.outcomes.problem.fixed;
    for direction in (&fixed.to_user * directions).column_iter() {
        let size = |k: usize| direction[k].abs() * fixed.from_user.column(k).norm();
        let direction: Vec<f64> = (0..direction.len())
            .map(|k| if size(k) > 1e-6 { direction[k] } else { 0.0 })
            .collect();
        for (state, _) in fit
            .states
            .iter_mut()
            .zip(&direction)
            .filter(|(_, part)| **part != 0.0)
        {
            *state = State::Infinite;
        }
        fit.null_directions.push(NullDirection {
            state: State::Infinite,
            direction,
        });
    }
}
