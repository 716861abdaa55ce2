//! Type II hypotheses: each term is tested after all those that do not contain it, and ignoring
//! those that do (Fox 2016, section 8.2).
//!
//! A smaller model is a set of constraints on the coefficients. The test is of the constraints that
//! leave out the term and those above it, made uncorrelated with the ones that leave out only those
//! above it. In a linear model that gives the F of the fall in the residual sum of squares.

use super::orthogonal_part;
use super::structure::Structure;
use crate::numeric::Matrix;
use crate::numeric::algebra::{orthonormalise, stack};
use crate::numeric::orthogonal::{LEAST_OWN_SHARE, Orthogonal};
use crate::uncertainty::Estimator;

/// A constraint that keeps less than this share of its length repeats the earlier ones.
const LEAST_NEW_SHARE: f64 = 1e-8;

/// For each term, one column for each combination of the coefficients that it says is zero.
pub(super) fn hypotheses(structure: &Structure<'_>, estimator: &Estimator<'_>) -> Vec<Matrix> {
    let (design, shapes) = (&structure.fitted.design, &structure.terms);
    let terms = structure.terms_of_coefficients();
    let mut kept = structure.aliased_directions();
    kept.extend(constants(structure));
    let constraints = |is_left_out: &dyn Fn(usize) -> bool| {
        let is_zero = |&k: &usize| !shapes[terms[k]].is_redundant && is_left_out(terms[k]);
        let zeros: Vec<usize> = (0..terms.len()).filter(is_zero).collect();
        let each = Matrix::from_fn(terms.len(), zeros.len(), |row, k| {
            f64::from(row == zeros[k])
        });
        orthogonal_part(each, &kept)
    };
    let equations = design.equations().len();
    let counts = design.matrices.counts();
    let columns = Orthogonal::new(
        design.matrices.fixed.clone(),
        counts.as_deref(),
        LEAST_OWN_SHARE,
    );
    let least_squares = Matrix::identity(equations, equations).kronecker(&columns.to_original());

    let of_term = |term: usize| {
        let is_above = |other: usize| {
            let is_same = shapes[term].contains(&shapes[other]);
            shapes[other].contains(&shapes[term]) && (!is_same || other > term)
        };
        let larger = constraints(&is_above);
        let smaller = constraints(&|other| other == term || is_above(other));
        let both = [larger.transpose(), smaller.transpose()];
        let both = stack(both.iter(), terms.len()).transpose();
        if both.is_empty() {
            return both;
        }
        let loadings = estimator.factor.rows(0, terms.len()).tr_mul(&both);
        let found = Orthogonal::new(loadings, None, LEAST_NEW_SHARE);
        let first_new = found.kept.partition_point(|&k| k < larger.ncols());
        let weights = both * found.to_original().columns_range(first_new..);
        // Satterthwaite's rule needs axes that no coding changes.
        &weights * orthonormalise(&least_squares.tr_mul(&weights)).combinations
    };
    (0..shapes.len()).map(of_term).collect()
}

/// The coefficients that give a constant in each equation, where factors stand in for the intercept.
/// No smaller model loses it.
fn constants(structure: &Structure<'_>) -> Vec<Vec<f64>> {
    let design = &structure.fitted.design;
    let (columns, equations) = (&design.fixed.columns, design.equations().len());
    let holds_constant = |term: &usize| {
        let mut parts = columns[design.fixed.terms[*term].columns.start]
            .parts
            .iter();
        parts.all(|part| !part.contrast && design.variables[part.variable].levels().is_some())
    };
    let holder = (0..structure.terms.len()).find(holds_constant);
    let of_equation = |equation: usize| {
        let entry = |k: usize| {
            k / columns.len() == equation && Some(columns[k % columns.len()].term) == holder
        };
        (0..equations * columns.len())
            .map(entry)
            .map(f64::from)
            .collect()
    };
    (0..equations).map(of_equation).collect()
}
