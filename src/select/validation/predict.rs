//! What a fit predicts for rows that it has not seen.

use serde::{Deserialize, Serialize};

use super::outcome::is_continuous;
use crate::design::{Design, Matrices, Structure};
use crate::family::Outcome;
use crate::fit::{Fit, Groups, State};
use crate::inference::normal_nodes;
use crate::numeric::dense::{column, dot, map_eigenvalues};
use crate::numeric::orthogonal::{LEAST_OWN_SHARE, Orthogonal};
use crate::numeric::{Matrix, Vector};
use crate::spec::{FamilyName, Link};

/// One model's predictions in one fold.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Predicted {
    /// For each held-out row, [`width`] numbers: the log-probability of its outcome (0 if that is
    /// continuous), and then its mean on the outcome's own scale or each category's probability.
    pub(super) numbers: Vec<f64>,
    /// The rows whose prediction needs a coefficient with no finite estimate in the training rows.
    pub(super) n_unsupported: usize,
    pub(super) converged: bool,
}

pub(super) fn width(design: &Design) -> usize {
    1 + design.matrices.family.n_categories.max(1)
}

pub(super) fn predict(
    design: &Design,
    training: &Matrices,
    fit: &Fit,
    rows: &Matrices,
) -> Predicted {
    let width = width(design);
    let mut numbers = vec![0.0; rows.n_rows() * width];
    match &fit.tree {
        Some(tree) => {
            for (row, out) in numbers.chunks_mut(width).enumerate() {
                out[0] = tree.predict(rows, row, &mut out[1..]).unwrap_or(0.0);
            }
        }
        None => by_family(training, fit, rows, is_continuous(design), &mut numbers),
    }
    if let Some(transform) = &design.response.transform {
        numbers
            .chunks_mut(width)
            .for_each(|out| out[1] = transform.undo(out[1]));
    }
    let is_unsupported = |&row: &usize| {
        fit.state_of(&Vec::from_iter(rows.fixed.row(row).iter().copied())) != State::Finite
    };
    let suspects = if fit.blind_spots.is_empty() {
        0
    } else {
        rows.n_rows()
    };
    Predicted {
        numbers,
        n_unsupported: (0..suspects).filter(is_unsupported).count(),
        converged: fit.search.converged,
    }
}

/// A row has the effects of those of its groups that the fit saw, and is averaged over the effects
/// that the others could have. Under the identity link that is to leave them at zero.
fn by_family(
    training: &Matrices,
    fit: &Fit,
    rows: &Matrices,
    is_continuous: bool,
    numbers: &mut [f64],
) {
    let (family, predictors) = (rows.family.build(), fit.predictors(rows, Groups::Own));
    let equations = family.shape().equations;
    let seen = |grouping: &crate::design::Grouping| {
        let mut seen = vec![false; grouping.n_levels];
        grouping
            .codes
            .iter()
            .for_each(|&code| seen[code as usize] = true);
        seen
    };
    let seen: Vec<Vec<bool>> = training.groupings.iter().map(seen).collect();
    let mut mean = vec![0.0; numbers.len() / rows.n_rows().max(1) - 1];
    for (row, out) in numbers.chunks_mut(mean.len() + 1).enumerate() {
        let outcome = Outcome {
            value: rows.outcome[row],
            size: rows.size(row),
        };
        let mut spread = Matrix::zeros(equations, equations);
        for (term, estimates) in rows.random.iter().zip(&fit.random) {
            let is_new = !seen[term.grouping][rows.groupings[term.grouping].codes[row] as usize];
            if is_new && term.structure != Structure::Shared && rows.family.link != Link::Identity {
                let by_equation =
                    Matrix::identity(equations, equations).kronecker(&term.columns.row(row));
                spread += &by_equation * &estimates.covariance * by_equation.transpose();
            }
        }
        let deviation = spread.diagonal().max().sqrt();
        // A large count pins the predictor down sharply, and needs closer nodes.
        let sharpness = match rows.family.name {
            FamilyName::Poisson | FamilyName::NegativeBinomial => (1.0 + outcome.value).sqrt(),
            _ => outcome.size.sqrt(),
        };
        let nodes = if deviation > 0.0 {
            normal_nodes(equations, deviation * sharpness)
        } else {
            vec![(Vector::zeros(equations), 1.0)]
        };
        let root = if deviation > 0.0 {
            map_eigenvalues(spread, |value| value.max(0.0).sqrt())
        } else {
            spread
        };
        let (mut shifted, mut log_probability) =
            (column(&predictors, row).to_vec(), f64::NEG_INFINITY);
        for (point, weight) in nodes {
            (0..equations).for_each(|k| {
                shifted[k] = predictors[(k, row)] + dot(column(&root, k), point.as_slice())
            });
            family.mean(&shifted, &fit.parameters, &mut mean);
            out[1..]
                .iter_mut()
                .zip(&mean)
                .for_each(|(sum, mean)| *sum += weight * mean);
            if !is_continuous {
                let term = weight.ln() + family.log_density(outcome, &shifted, &fit.parameters);
                log_probability =
                    log_probability.max(term) + (-(log_probability - term).abs()).exp().ln_1p();
            }
        }
        out[0] = if is_continuous { 0.0 } else { log_probability };
    }
}

/// Each row's least-squares prediction from all the other observations, with no refit: its
/// residual grows by `1 / (1 - leverage)`. A row that alone supports a coefficient has none.
pub(super) fn without_each_row(design: &Design, rows: &Matrices) -> Vec<Option<f64>> {
    let weights: Vec<f64> = (0..rows.n_rows())
        .map(|row| rows.frequency(row) * rows.size(row))
        .collect();
    let (basis, total) = (
        Orthogonal::new(rows.fixed.clone(), Some(&weights), LEAST_OWN_SHARE).basis,
        weights.iter().sum::<f64>(),
    );
    let weights = Vector::from_vec(weights);
    let mut residuals = Vector::from_fn(rows.n_rows(), |row, _| {
        rows.outcome[row] - rows.offset.as_ref().map_or(0.0, |offset| offset[row])
    });
    for _ in 0..2 {
        residuals -= &basis * (basis.tr_mul(&residuals.component_mul(&weights)) / total);
    }
    let predicted = |row: usize| {
        let rest = 1.0 - rows.size(row) * basis.row(row).norm_squared() / total;
        let value = (rest > 1e-6).then(|| rows.outcome[row] - residuals[row] / rest)?;
        Some(
            design
                .response
                .transform
                .as_ref()
                .map_or(value, |transform| transform.undo(value)),
        )
    };
    (0..rows.n_rows()).map(predicted).collect()
}
