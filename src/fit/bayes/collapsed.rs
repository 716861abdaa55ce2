//! The likelihood of a normal outcome with its group effects integrated out, from cross-products.
//! There is no funnel and no cost per row, and the effects are drawn afterwards, exactly.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::coordinates::Values;
use super::density::{Likelihood, add_root_slopes, set_roots};
use crate::Result;
use crate::fit::engine::{Problem, Roots};
use crate::fit::linear::{CrossProducts, LeastSquares};
use crate::numeric::Vector;
use crate::numeric::dense::{add_scaled, column, dot};

#[derive(Clone)]
pub(super) struct Collapsed<'a> {
    problem: &'a Problem<'a>,
    /// Of the least squares residuals, whose coefficients are `pooled`.
    products: CrossProducts<'a>,
    pooled: Vector,
    n_obs: f64,
    /// Relative to `σ`.
    roots: Roots,
    /// How the columns combine to give the residuals.
    combination: Vec<f64>,
    sums: Vec<f64>,
    modes: Vec<f64>,
    effects: Vec<f64>,
}

impl<'a> Collapsed<'a> {
    pub(super) fn new(problem: &'a Problem<'a>) -> Result<Self> {
        let pooled = LeastSquares::new(problem, &problem.matrices.outcome)?;
        let by_effect = vec![0.0; problem.layout.n_effects];
        Ok(Self {
            problem,
            products: CrossProducts::new(problem, &pooled.residuals, problem.weights.as_deref()),
            combination: vec![1.0; pooled.coefficients.len() + 1],
            pooled: pooled.coefficients,
            n_obs: problem.matrices.n_obs(),
            roots: Roots::of_levels(problem.layout.squares()),
            sums: by_effect.clone(),
            modes: by_effect.clone(),
            effects: by_effect,
        })
    }

    /// Finds the residuals' sums by group and the modes, and gives `½ log det M`.
    fn solve(&mut self, values: &Values, sigma: f64) -> Option<f64> {
        set_roots(self.problem, values, sigma.recip(), &mut self.roots);
        (0..self.pooled.len()).for_each(|k| self.combination[k] = self.pooled[k] - values.free[k]);
        self.sums.fill(0.0);
        for (k, &share) in self.combination.iter().enumerate() {
            add_scaled(&mut self.sums, share, column(&self.products.by_group, k));
        }
        let log_det = self.products.system.factor(&self.roots)?;
        self.problem
            .layout
            .multiply(&self.roots.transposed, &self.sums, &mut self.modes);
        self.products.system.cholesky.solve(&mut self.modes);
        Some(log_det)
    }
}

impl Likelihood for Collapsed<'_> {
    fn n_latent(&self) -> usize {
        0
    }

    fn evaluate(
        &mut self,
        values: &Values,
        _latent: &[f64],
        slopes: &mut Values,
        _by_latent: &mut [f64],
    ) -> Option<f64> {
        let (layout, p) = (&self.problem.layout, self.pooled.len());
        let sigma = values.free[p].exp();
        let (log_det, precision) = (self.solve(values, sigma)?, sigma.powi(-2));
        layout.multiply(&self.roots.levels, &self.modes, &mut self.effects);
        let CrossProducts {
            system,
            by_group,
            within,
            ..
        } = &mut self.products;
        let mut squares = 0.0;
        for k in 0..=p {
            let left =
                dot(column(within, k), &self.combination) - dot(column(by_group, k), &self.effects);
            squares += left * self.combination[k];
            slopes.free[k] += if k < p {
                precision * left
            } else {
                precision * squares - self.n_obs
            };
        }
        system.add_product(-1.0, &self.effects, &mut self.sums);
        system.invert();
        let mut falls = system.log_det_slopes(&self.roots);
        layout.add_outer_products(&mut falls, -precision, &self.sums, &self.modes);
        slopes.free[p] += falls
            .iter()
            .zip(&self.roots.levels)
            .map(|(falls, root)| dot(falls.as_slice(), root.as_slice()))
            .sum::<f64>();
        add_root_slopes(self.problem, &falls, -sigma.recip(), slopes);
        Some(-log_det - self.n_obs * values.free[p] - 0.5 * precision * squares)
    }

    fn effects(
        &mut self,
        values: &Values,
        _latent: &[f64],
        rng: &mut ChaCha8Rng,
    ) -> Option<&[f64]> {
        let sigma = values.free[self.pooled.len()].exp();
        self.solve(values, sigma)?;
        self.sums.fill_with(|| rng.sample(StandardNormal));
        self.products.system.cholesky.solve_upper(&mut self.sums);
        add_scaled(&mut self.modes, sigma, &self.sums);
        self.problem
            .layout
            .multiply(&self.roots.levels, &self.modes, &mut self.effects);
        Some(&self.effects)
    }
}
