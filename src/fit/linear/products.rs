//! The sums over the rows from which a linear mixed model is fitted.

use crate::fit::engine::{Problem, System};
use crate::numeric::dense::{column, column_mut, dot};
use crate::numeric::{Matrix, Vector};

/// All that a linear model needs of its rows. The columns are the fixed ones, then the outcome.
#[derive(Debug, Clone)]
pub struct CrossProducts<'a> {
    /// `Zᵀ W Z`.
    pub system: System<'a>,
    /// `Zᵀ W` times the columns.
    pub by_group: Matrix,
    /// The columns' own weighted cross-products.
    pub within: Matrix,
    /// The observations that they are summed over.
    pub n_obs: f64,
}

impl<'a> CrossProducts<'a> {
    /// Passes over the rows, which are in the problem's order.
    pub fn new(problem: &'a Problem<'a>, outcome: &[f64], weights: Option<&[f64]>) -> Self {
        let (layout, basis) = (&problem.layout, problem.fixed.basis(0));
        let p = basis.ncols();
        let mut system = System::new(layout);
        match weights {
            Some(weights) => layout.products(&mut system.products, |row, _, _| weights[row]),
            None => layout.products(&mut system.products, |_, _, _| 1.0),
        }
        let mut products = Self {
            system,
            by_group: Matrix::zeros(layout.n_effects, p + 1),
            within: Matrix::zeros(p + 1, p + 1),
            n_obs: problem.matrices.n_obs(),
        };
        for k in 0..=p {
            products.set_column(
                problem,
                k,
                if k < p { column(basis, k) } else { outcome },
                weights,
            );
        }
        products
    }

    /// Takes out one row, by its place in the problem's order, given its outcome.
    pub(super) fn remove(&mut self, problem: &Problem<'_>, row: usize, outcome: f64) {
        let (layout, basis) = (&problem.layout, problem.fixed.basis(0));
        let weight = problem.weights.as_ref().map_or(1.0, |weights| weights[row]);
        let values: Vector = basis.row(row).transpose().push(outcome);
        self.within.ger(-weight, &values, &values, 1.0);
        for level in &layout.levels {
            for (effect, z) in level
                .effects_of(level.codes[row])
                .zip(level.columns_in(row))
            {
                let sums = self.by_group.row_mut(effect as usize).into_iter();
                sums.zip(&values)
                    .for_each(|(sum, value)| *sum -= weight * z * value);
            }
        }
        layout.add_row_to_products(&mut self.system.products, row, -weight);
        let in_design = problem
            .order
            .as_ref()
            .map_or(row, |order| order[row] as usize);
        self.n_obs -= problem.matrices.frequency(in_design);
    }

    /// Sets the products of the `k`-th column with the groups, with itself and with earlier columns.
    pub fn set_column(
        &mut self,
        problem: &Problem<'_>,
        k: usize,
        values: &[f64],
        weights: Option<&[f64]>,
    ) {
        let weighted: Option<Vec<f64>> =
            weights.map(|weights| weights.iter().zip(values).map(|(w, x)| w * x).collect());
        let weighted = weighted.as_deref().unwrap_or(values);
        problem
            .layout
            .sum_by_group(column_mut(&mut self.by_group, k), |row, _| weighted[row]);
        for j in 0..=k {
            let other = if j < k {
                column(problem.fixed.basis(0), j)
            } else {
                values
            };
            let product = dot(weighted, other);
            (self.within[(j, k)], self.within[(k, j)]) = (product, product);
        }
    }
}
