//! Predictions on the outcome's scale, averaged over rows and, if asked, over the group effects.

use indexmap::IndexMap;

use super::algebra::root;
use super::{Estimator, Parameters, Quantity};
use crate::design::{Matrices, Structure};
use crate::family::Family;
use crate::fit::{Fit, Groups, State, linear_predictors};
use crate::numeric::distributions::normal_quantile;
use crate::numeric::{Matrix, Vector};
use crate::results::Estimate;
use crate::spec::{FamilyName, Link};

/// The most points of an integral over the group effects.
const MOST_NODES: usize = 2000;

/// The mean outcome of some rows, as a function of the parameters.
struct MeanResponse<'a> {
    fit: &'a Fit,
    family: Box<dyn Family>,
    /// The distinct rows, with frequencies that sum to 1.
    rows: Matrices,
    /// Points and weights of a standard normal; absent for a typical group.
    nodes: Option<Vec<(Vector, f64)>>,
}

impl<'a> MeanResponse<'a> {
    /// With `integrate`, the population average; otherwise a typical group's value.
    fn new(rows: &Matrices, fit: &'a Fit, integrate: bool) -> Self {
        let mut response = Self {
            fit,
            family: rows.family.build(),
            rows: distinct(rows),
            nodes: None,
        };
        let has_groups = rows
            .random
            .iter()
            .any(|term| term.structure != Structure::Shared);
        if integrate && has_groups && rows.family.link != Link::Identity {
            let (centre, equations) = (Parameters::of(fit), response.family.shape().equations);
            let mut spread = Matrix::zeros(equations, equations);
            let widest = (0..response.rows.n_rows()).fold(0.0, |widest: f64, row| {
                spread_of_effects(&response.rows, &centre.covariances, row, &mut spread);
                widest.max(spread.diagonal().max())
            });
            response.nodes = Some(normal_nodes(equations, widest.sqrt()));
        }
        response
    }

    /// The mean for one trial, or else the probability of each category.
    fn at(&self, parameters: &Parameters) -> Vec<f64> {
        let mut moved = parameters.smooths.iter();
        let effects = self
            .rows
            .random
            .iter()
            .zip(&self.fit.random)
            .map(|(term, estimates)| match term.structure {
                Structure::Shared => estimates.effects.map(|own| *moved.next().unwrap_or(&own)),
                _ => Matrix::default(),
            });
        let effects: Vec<Matrix> = effects.collect();
        let predictors = linear_predictors(
            &self.rows,
            &parameters.coefficients,
            &effects,
            Groups::Typical,
        );
        let equations = self.family.shape().equations;
        let mut total = vec![0.0; self.rows.family.n_categories.max(1)];
        let (mut mean, mut shifted) = (total.clone(), Vector::zeros(predictors.nrows()));
        let mut spread = Matrix::zeros(equations, equations);
        let (mut last_spread, mut shifts) = (None, Vec::new());
        for (row, own) in predictors.column_iter().enumerate() {
            spread_of_effects(&self.rows, &parameters.covariances, row, &mut spread);
            if last_spread.as_ref() != Some(&spread) {
                shifts = self.shifts(&spread);
                last_spread = Some(spread.clone());
            }
            shifted.copy_from(&own);
            for node in shifts.chunks(equations + 1) {
                (0..equations).for_each(|k| shifted[k] = own[k] + node[k + 1]);
                self.family
                    .mean(shifted.as_slice(), &parameters.family, &mut mean);
                let weight = node[0] * self.rows.frequency(row);
                total
                    .iter_mut()
                    .zip(&mean)
                    .for_each(|(sum, mean)| *sum += weight * mean);
            }
        }
        total
    }

    /// For each point of the integral, its weight and then what it adds to each equation.
    fn shifts(&self, spread: &Matrix) -> Vec<f64> {
        let equations = spread.nrows();
        match &self.nodes {
            None => [vec![1.0], vec![0.0; equations]].concat(),
            // The mean of a lognormal.
            Some(_) if self.rows.family.link == Link::Log => vec![1.0, 0.5 * spread[0]],
            Some(nodes) => {
                // Without pivots, so that the points move smoothly with the parameters.
                let half = spread.clone().cholesky().map(|factor| factor.unpack());
                let half = half.unwrap_or_else(|| root(spread).resize_horizontally(equations, 0.0));
                let mut shifts = Vec::with_capacity(nodes.len() * (equations + 1));
                for (point, weight) in nodes {
                    shifts.push(*weight);
                    shifts.extend(half.row_iter().map(|row| row.tr_dot(point)));
                }
                shifts
            }
        }
    }
}

/// Writes the covariance, over the equations, of what the group effects add to one row.
fn spread_of_effects(rows: &Matrices, covariances: &[Matrix], row: usize, out: &mut Matrix) {
    out.fill(0.0);
    let terms = rows.random.iter().zip(covariances);
    for (term, covariance) in terms.filter(|(term, _)| term.structure != Structure::Shared) {
        let (values, width) = (term.columns.row(row), term.columns.ncols());
        for (b, column) in covariance.column_iter().enumerate() {
            for (a, entry) in column.iter().enumerate() {
                out[(a / width, b / width)] += entry * values[a % width] * values[b % width];
            }
        }
    }
}

/// The rows that differ in what a prediction uses, each with its share of the observations.
fn distinct(rows: &Matrices) -> Matrices {
    let random = rows.random.iter().map(|term| &term.columns);
    let parts: Vec<&Matrix> = [&rows.fixed]
        .into_iter()
        .chain(&rows.zero_inflation)
        .chain(random)
        .collect();
    let total = rows.n_obs();
    let mut found: IndexMap<Vec<u64>, (usize, f64)> = IndexMap::new();
    for row in 0..rows.n_rows() {
        let cells = parts
            .iter()
            .flat_map(|part| (0..part.ncols()).map(move |k| part[(row, k)]));
        let key = cells
            .chain(rows.offset.as_ref().map(|offset| offset[row]))
            .map(f64::to_bits)
            .collect();
        found.entry(key).or_insert((row, 0.0)).1 += rows.frequency(row) / total;
    }
    let (kept, shares): (Vec<usize>, Vec<f64>) = found.into_values().unzip();
    Matrices {
        frequencies: Some(shares),
        ..rows.select_rows(&kept)
    }
}

/// Points and weights of a standard normal, close enough for effects with this deviation.
///
/// An even lattice converges geometrically for a smooth integrand. In many dimensions it has too
/// many points, and an evenly spread sequence with its mirror image takes its place.
pub fn normal_nodes(dimensions: usize, deviation: f64) -> Vec<(Vector, f64)> {
    let (reach, step) = match dimensions {
        1 => (6.5, (0.7 / deviation).clamp(0.01, 0.9)),
        _ => (5.0, (1.5 / deviation).min(1.2)),
    };
    let side = 2 * (reach / step) as usize + 1;
    let lattice = side
        .checked_pow(dimensions as u32)
        .filter(|&count| count <= 4 * MOST_NODES);
    let mut nodes: Vec<(Vector, f64)> = match lattice {
        Some(count) => {
            let coordinate = |index: usize, k: usize| {
                (index / side.pow(k as u32) % side) as f64 - (side / 2) as f64
            };
            let points = (0..count)
                .map(|index| step * Vector::from_fn(dimensions, |k, _| coordinate(index, k)));
            let near = points.filter(|point| point.norm() <= reach);
            near.map(|point| (point.clone(), (-0.5 * point.norm_squared()).exp()))
                .collect()
        }
        None => {
            // Multiples of the powers of the generalized golden ratio fill a cube evenly.
            let ratio = (0..40).fold(2.0, |x: f64, _| {
                (1.0 + x).powf(1.0 / (dimensions as f64 + 1.0))
            });
            let uniform =
                |index: usize, k: usize| (0.5 + index as f64 * ratio.powi(-1 - k as i32)).fract();
            let point =
                |index| Vector::from_fn(dimensions, |k, _| normal_quantile(uniform(index, k)));
            (1..=MOST_NODES / 2)
                .map(point)
                .flat_map(|point| [(-&point, 1.0), (point, 1.0)])
                .collect()
        }
    };
    let total: f64 = nodes.iter().map(|(_, weight)| weight).sum();
    nodes.iter_mut().for_each(|(_, weight)| *weight /= total);
    nodes
}

/// The mean outcome of some rows, or the probability of each category, with its uncertainty.
pub(super) fn predictions(
    estimator: &Estimator<'_>,
    fit: &Fit,
    rows: &Matrices,
    integrate: bool,
) -> Vec<Quantity> {
    let response = MeanResponse::new(rows, fit, integrate);
    let shares = Vector::from_fn(response.rows.n_rows(), |row, _| {
        response.rows.frequency(row)
    });
    let mut weights = response
        .rows
        .fixed
        .tr_mul(&shares)
        .as_slice()
        .repeat(response.family.shape().equations);
    weights.extend(
        response
            .rows
            .zero_inflation
            .iter()
            .flat_map(|columns| Vec::from(columns.tr_mul(&shares).data)),
    );
    // Excess zeros that have vanished take nothing from the rest of the model.
    let first_of_zeros = rows.fixed.ncols() * response.family.shape().equations;
    for k in (first_of_zeros..weights.len())
        .filter(|&k| fit.states[k] == State::Infinite && fit.coefficients[k] < 0.0)
    {
        weights[k] = 0.0;
    }
    if rows.family.name == FamilyName::Ordinal {
        weights.resize(fit.states.len(), -1.0 / fit.parameters.len() as f64);
    }
    if rows.family.link == Link::Identity && estimator.centre.smooths.is_empty() {
        let linear = estimator.linear(&weights);
        let offset = response.at(&estimator.centre)[0] - linear.value;
        return vec![linear.map(|value| value + offset, |_| 1.0)];
    }
    let mut quantities = estimator.nonlinear(|parameters| response.at(parameters));
    quantities
        .iter_mut()
        .for_each(|quantity| quantity.weights = Vector::from_column_slice(&weights));
    quantities
}

/// What a quantity tends to as a coefficient grows without end, less the trace that its large
/// stand-in leaves.
pub(super) fn limit(quantity: &Quantity) -> Estimate {
    Estimate::point((quantity.value * 1e10).round() / 1e10)
}

/// A prediction, with an interval that stays within what the outcome can be.
pub(super) fn estimate(estimator: &Estimator<'_>, link: Link, prediction: &Quantity) -> Estimate {
    if estimator.state(prediction) == State::Infinite {
        return limit(prediction);
    }
    let link = if matches!(link, Link::Probit | Link::Cloglog) {
        Link::Logit
    } else {
        link
    };
    let unbounded = prediction.map(
        |mean| link.predictor_of(mean),
        |mean| link.slope_at(link.predictor_of(mean)).recip(),
    );
    estimator.estimate_through(prediction, &unbounded, |value| link.mean_of(value))
}
