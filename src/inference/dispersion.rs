//! Whether counts vary more than a Poisson or a binomial allows, by Pearson's statistic.

use super::Fitted;
use super::algebra::{power_or_zero, spectral};
use crate::fit::{Fit, Groups, RandomFit};
use crate::numeric::Matrix;
use crate::results::{Code, Finding};
use crate::spec::FamilyName;

/// The finding needs a ratio that would widen standard errors by a seventh, and that lies this
/// many of its own standard errors above 1.
const LARGE: f64 = 1.3;
const UNLIKELY: f64 = 3.0;

pub(super) fn finding(fitted: &Fitted) -> Option<Finding> {
    let (fit, matrices) = (&fitted.fit, &fitted.design.matrices);
    let counts = matrices.family.name == FamilyName::Poisson;
    let proportions = matrices.family.name == FamilyName::Binomial && matrices.sizes.is_some();
    if !(counts || proportions) || fit.dispersion.is_some() {
        return None;
    }
    let (family, predictors) = (
        matrices.family.build(),
        fit.predictors(matrices, Groups::Own),
    );
    let (mut pearson, mut counted, mut spread) = (0.0, 0.0, 0.0);
    for (row, own) in predictors.as_slice().chunks(predictors.nrows()).enumerate() {
        let (trials, count) = (matrices.size(row), matrices.frequency(row));
        let variance = family.variance(trials, own, &fit.parameters);
        // A single trial cannot be overdispersed, and a row that is fitted as certain says nothing.
        if (proportions && trials == 1.0) || variance < 1e-6 {
            continue;
        }
        let mut mean = [0.0];
        family.mean(own, &fit.parameters, &mut mean);
        pearson += count * (matrices.outcome[row] - trials * mean[0]).powi(2) / variance;
        counted += count;
        // The variance of one squared residual is 2 plus the excess kurtosis.
        spread += count * (2.0 + 1.0 / variance - if proportions { 6.0 / trials } else { 0.0 });
    }
    let df = counted * (1.0 - (fit.rank() as f64 + effective_effects(fit)) / matrices.n_obs());
    let ratio = pearson / df;
    if !(df > 1.0 && ratio > LARGE && pearson - df > UNLIKELY * spread.sqrt()) {
        return None;
    }
    let (name, remedy) = match (counts, matrices.family.zero_inflated) {
        (true, true) => ("Poisson", "Use `family: negative_binomial`."),
        (true, false) => (
            "Poisson",
            "Use `family: negative_binomial`, or `overdispersion: true`.",
        ),
        _ => (
            "binomial",
            "Use `overdispersion: true`, or add a random intercept for each row.",
        ),
    };
    let message = format!(
        "The outcome varies {ratio:.1} times as much as a {name} model allows (Pearson χ² = {pearson:.0} on {df:.0} df). \
         Standard errors are then too small, by a factor of up to {:.1}, and p-values with them. {remedy}",
        ratio.sqrt()
    );
    Some(Finding::warning(Code::Overdispersion, &fitted.id, message))
}

/// How many degrees of freedom the group effects take from the rows: for each effect, the share of
/// its variance that the data remove.
pub(super) fn effective_effects(fit: &Fit) -> f64 {
    let of_term = |term: &RandomFit| {
        let units = Matrix::from_diagonal(&term.covariance.diagonal().map(|variance| {
            if variance > 0.0 {
                variance.powf(-0.5)
            } else {
                0.0
            }
        }));
        let precision = &units
            * spectral(&(&units * &term.covariance * &units), |value| {
                power_or_zero(value, -1.0)
            })
            * &units;
        let left = Matrix::from_column_slice(
            precision.nrows(),
            precision.ncols(),
            term.effect_covariances.column_sum().as_slice(),
        );
        precision.dot(&(&term.covariance * term.effects.ncols() as f64 - left))
    };
    fit.random.iter().map(of_term).sum()
}
