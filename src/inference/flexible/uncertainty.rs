//! The joint uncertainty of a model's coefficients and the effects of its smooths.
//!
//! Given the coefficients, all the effects have the covariance `C = (ZᵀWZ + G⁻¹)⁻¹`, and a change
//! `δ` in the linear predictors moves their modes by `-C ZᵀW δ`. The variances `G` are taken as
//! known. Intervals from this cover the true curve well on average along it (Nychka, 1988).

use crate::design::{Matrices, Structure};
use crate::family::{Batch, Derivatives, Family};
use crate::fit::engine::{Problem, System};
use crate::fit::{Fit, Groups, Request, Uncertainty, linear_predictors};
use crate::numeric::Matrix;
use crate::numeric::dense::{column, column_mut, map_eigenvalues};
use crate::spec::FamilyName;

/// [`crate::fit::Normal::reported`], with rows added for each smooth's effects in turn. It is absent
/// where the model has no smooth.
pub(crate) fn joint_factor(request: &Request, fit: &Fit) -> Option<Matrix> {
    match &fit.uncertainty {
        Uncertainty::Normal(normal) => extended(request, fit, normal.reported()),
        _ => None,
    }
}

/// The same, from any factor of the covariance of the coefficients and the family's parameters.
pub(super) fn extended(request: &Request, fit: &Fit, factor: &Matrix) -> Option<Matrix> {
    let matrices = &*request.matrices;
    let is_smooth = |&term: &usize| matrices.random[term].structure == Structure::Shared;
    let smooths: Vec<usize> = (0..matrices.random.len()).filter(is_smooth).collect();
    if smooths.is_empty() {
        return None;
    }
    let problem = Problem::new(matrices).ok()?;
    let (layout, curvature) = (
        &problem.layout,
        Curvature::new(matrices, fit, &*problem.family),
    );
    let design_row = |row: usize| {
        problem
            .order
            .as_ref()
            .map_or(row, |order| order[row] as usize)
    };
    let covariances: Vec<Matrix> = fit
        .random
        .iter()
        .map(|term| term.covariance.clone())
        .collect();
    let space = problem.space(0);
    let roots = problem.roots(&space, &problem.point_from(&space, &[], &covariances, 1.0)?);
    let mut system = System::new(layout);
    layout.products(&mut system.products, |row, e, f| {
        curvature.at(design_row(row), e, f)
    });
    system.factor(&roots)?;

    // First the columns `ZᵀW δ`, and then those that pick out each effect of a smooth.
    let (n_moves, n_effects) = (
        factor.ncols(),
        smooths
            .iter()
            .map(|&term| fit.random[term].effects.len())
            .sum(),
    );
    let mut sums = Matrix::zeros(layout.n_effects, n_moves + n_effects);
    for k in 0..n_moves {
        let pulls = curvature.pulls(matrices, &*problem.family, column(factor, k));
        layout.sum_by_group(column_mut(&mut sums, k), |row, e| {
            pulls[(e, design_row(row))]
        });
    }
    let mut next = n_moves;
    for term in smooths.iter().map(|&term| &problem.terms[term]) {
        let picks = term.to_user.transpose();
        sums.view_mut(
            (layout.levels[term.level].first_effect, next),
            picks.shape(),
        )
        .copy_from(&picks);
        next += picks.ncols();
    }
    let absorbed = system.absorb(&roots, &sums).1;
    let given = absorbed
        .view((n_moves, n_moves), (n_effects, n_effects))
        .into();
    let mut joint = factor
        .clone()
        .resize(factor.nrows() + n_effects, n_moves + n_effects, 0.0);
    let mut effects = joint.rows_mut(factor.nrows(), n_effects);
    effects
        .columns_mut(0, n_moves)
        .copy_from(&-absorbed.view((n_moves, 0), (n_effects, n_moves)));
    effects
        .columns_mut(n_moves, n_effects)
        .copy_from(&map_eigenvalues(given, |value| value.max(0.0).sqrt()));
    Some(joint)
}

/// Minus the second derivatives of each row's log-likelihood: its `W`.
struct Curvature {
    values: Vec<f64>,
    arguments: usize,
}

impl Curvature {
    fn new(matrices: &Matrices, fit: &Fit, family: &dyn Family) -> Self {
        let (arguments, n_rows) = (family.shape().arguments(), matrices.n_rows());
        let (mut first, mut values) = (
            vec![0.0; n_rows * arguments],
            vec![0.0; n_rows * arguments * arguments],
        );
        let (predictors, sizes) = (
            fit.predictors(matrices, Groups::Own),
            Vec::from_iter((0..n_rows).map(|row| matrices.size(row))),
        );
        family.evaluate(
            Batch {
                values: &matrices.outcome,
                sizes: &sizes,
                predictors: predictors.as_slice(),
                parameters: &fit.parameters,
            },
            Derivatives {
                first: &mut first,
                second: &mut values,
                ..Derivatives::default()
            },
        );
        for (row, second) in values.chunks_mut(arguments * arguments).enumerate() {
            second.iter_mut().for_each(|value| {
                *value *= -matrices.frequency(row) / fit.dispersion.unwrap_or(1.0)
            });
        }
        Self { values, arguments }
    }

    fn at(&self, row: usize, equation: usize, argument: usize) -> f64 {
        self.values[(row * self.arguments + equation) * self.arguments + argument]
    }

    /// `W δ` for this change in the coefficients and family parameters: one column a row.
    fn pulls(&self, matrices: &Matrices, family: &dyn Family, change: &[f64]) -> Matrix {
        let shape = family.shape();
        let (coefficients, parameters) = change.split_at(change.len() - shape.parameters);
        let predictors =
            |coefficients: &[f64]| linear_predictors(matrices, coefficients, [], Groups::Typical);
        let moved = predictors(coefficients) - predictors(&vec![0.0; coefficients.len()]);
        // Thresholds stand in for an intercept. Other parameters go with the variances.
        let n_thresholds = if matrices.family.name == FamilyName::Ordinal {
            shape.parameters_per_row
        } else {
            0
        };
        Matrix::from_fn(shape.equations, matrices.n_rows(), |equation, row| {
            let thresholds = (0..n_thresholds)
                .map(|slot| parameters[family.parameter_index(matrices.outcome[row], slot)]);
            let changes = column(&moved, row)
                .iter()
                .copied()
                .chain(thresholds)
                .enumerate();
            changes
                .map(|(argument, change)| self.at(row, equation, argument) * change)
                .sum()
        })
    }
}
