//! The likelihood of any family, with the group effects sampled beside the parameters.
//!
//! The sampler's coordinates `z` give the effects `u = L⁻ᵀ (L⁻¹ Λᵀ r + z)`. That is their exact
//! conditional distribution in a normal model that stands in for this one, whose products `A` and
//! sums `r` are those of the Laplace fit. A group with little data is then not centred, one with
//! much is centred, and each is as far between as its own data say. The normal approximation only shapes the
//! coordinates: the density is the model's own.

use rand_chacha::ChaCha8Rng;

use super::coordinates::Values;
use super::density::{Likelihood, add_root_slopes, set_roots};
use crate::family::Derivatives;
use crate::fit::engine::{Layout, Roots, System};
use crate::fit::generalized::{BATCH, NormalApproximation, Outcomes};
use crate::numeric::Matrix;
use crate::numeric::dense::{add_scaled, column, dot, sum};
use crate::numeric::parallel::pieces;

#[derive(Clone)]
pub(super) struct Latent<'a> {
    outcomes: &'a Outcomes<'a>,
    system: System<'a>,
    /// `r` where the free parameters are zero, and how much each of them lowers it.
    base: Vec<f64>,
    coupling: Matrix,
    roots: Roots,
    /// `r`, `L⁻¹ Λᵀ r`, `u`, `Λ u`, the scores by group, and room for one more.
    vectors: [Vec<f64>; 6],
    predictors: Vec<f64>,
    first: Vec<f64>,
}

impl<'a> Latent<'a> {
    /// `layout` is the normal approximation's own.
    pub(super) fn new(
        outcomes: &'a Outcomes<'a>,
        layout: &'a Layout,
        approximation: NormalApproximation,
    ) -> Self {
        let (shape, mut system) = (outcomes.problem.shape, System::new(layout));
        system.products = approximation.products;
        Self {
            outcomes,
            system,
            base: approximation.sums,
            coupling: approximation.coupling,
            roots: Roots::of_levels(layout.squares()),
            vectors: std::array::from_fn(|_| vec![0.0; layout.n_effects]),
            predictors: vec![0.0; BATCH * shape.predictors],
            first: vec![0.0; outcomes.values.len() * shape.arguments()],
        }
    }

    /// Finds the effects, and gives `log det L`.
    fn place(&mut self, values: &Values, latent: &[f64]) -> Option<f64> {
        let (problem, [sums, centre, standard, effects, ..]) =
            (self.outcomes.problem, &mut self.vectors);
        set_roots(problem, values, 1.0, &mut self.roots);
        let log_det = self.system.factor(&self.roots)?;
        sums.copy_from_slice(&self.base);
        values
            .free
            .iter()
            .enumerate()
            .for_each(|(k, value)| add_scaled(sums, -value, column(&self.coupling, k)));
        problem
            .layout
            .multiply(&self.roots.transposed, sums, centre);
        self.system.cholesky.solve_lower(centre);
        standard
            .iter_mut()
            .zip(centre.iter().zip(latent))
            .for_each(|(standard, (centre, z))| *standard = centre + z);
        self.system.cholesky.solve_upper(standard);
        problem
            .layout
            .multiply(&self.roots.levels, standard, effects);
        Some(log_det)
    }
}

impl Likelihood for Latent<'_> {
    fn n_latent(&self) -> usize {
        self.base.len()
    }

    fn evaluate(
        &mut self,
        values: &Values,
        latent: &[f64],
        slopes: &mut Values,
        by_latent: &mut [f64],
    ) -> Option<f64> {
        let log_det = self.place(values, latent)?;
        let (outcomes, free, [sums, centre, standard, effects, scores, pull]) =
            (self.outcomes, values.free.as_slice(), &mut self.vectors);
        let (layout, shape) = (&outcomes.problem.layout, outcomes.problem.shape);
        let (stride, mut log_density, mut total) = (shape.arguments(), [0.0; BATCH], 0.0);
        for (rows, first) in
            pieces(0..outcomes.values.len(), BATCH).zip(self.first.chunks_mut(BATCH * stride))
        {
            let (predictors, log_density) = (
                &mut self.predictors[..rows.len() * shape.predictors],
                &mut log_density[..rows.len()],
            );
            outcomes.write_predictors(free, Some(effects), rows.start, predictors);
            outcomes.add_offsets(rows.start, predictors);
            outcomes.evaluate(
                rows.clone(),
                predictors,
                free,
                Derivatives {
                    log_density,
                    first,
                    ..Derivatives::default()
                },
            );
            outcomes.add_gradient(first, rows.start, slopes.free.as_mut_slice());
            total += sum(log_density);
        }
        layout.sum_by_group(scores, |row, e| self.first[row * stride + e]);

        layout.multiply(&self.roots.transposed, scores, by_latent);
        add_scaled(by_latent, -1.0, standard);
        self.system.cholesky.solve_lower(by_latent);
        pull.copy_from_slice(by_latent);
        self.system.cholesky.solve_upper(pull);
        let System {
            cholesky, inverse, ..
        } = &mut self.system;
        cholesky.write_outer_products(inverse, [[standard, by_latent], [pull, centre]]);
        cholesky.differentiate(inverse);
        let mut falls = self.system.log_det_slopes(&self.roots);
        layout.add_outer_products(&mut falls, -1.0, scores, standard);
        layout.add_outer_products(&mut falls, -1.0, sums, pull);
        add_root_slopes(outcomes.problem, &falls, -1.0, slopes);
        layout.multiply(&self.roots.levels, pull, effects);
        slopes
            .free
            .iter_mut()
            .enumerate()
            .for_each(|(k, slope)| *slope -= dot(column(&self.coupling, k), effects));
        Some(total - 0.5 * dot(standard, standard) - log_det)
    }

    fn effects(
        &mut self,
        values: &Values,
        latent: &[f64],
        _rng: &mut ChaCha8Rng,
    ) -> Option<&[f64]> {
        self.place(values, latent)?;
        Some(&self.vectors[3])
    }
}
