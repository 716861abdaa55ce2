//! The distribution of one row's outcome, given its linear predictors.
//!
//! A row's log-density has *arguments*: its linear predictors, then the few family parameters that
//! the row touches. Every method of fitting, every held-out loss and every simulated residual goes
//! through [`Family`].

mod binomial;
mod gamma;
mod gaussian;
mod jet;
mod link;
mod multinomial;
mod negative_binomial;
mod ordinal;
mod poisson;
mod special;
mod zero_inflated;

use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use self::binomial::Binomial;
use self::gamma::Gamma;
use self::gaussian::Gaussian;
use self::multinomial::Multinomial;
use self::negative_binomial::NegativeBinomial;
use self::ordinal::Ordinal;
use self::poisson::Poisson;
use self::zero_inflated::ZeroInflated;
use crate::numeric::dense::sum;
use crate::numeric::parallel;
use crate::spec::{FamilyName, Link};

/// A family with all that is needed to build it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FamilyChoice {
    /// The distribution.
    pub name: FamilyName,
    /// The link of the mean, or of the cumulative probabilities.
    pub link: Link,
    /// The number of categories of an ordinal or multinomial outcome, and otherwise 0.
    pub n_categories: usize,
    /// Whether a second predictor gives the log-odds of an excess zero.
    pub zero_inflated: bool,
}

impl FamilyChoice {
    /// The family itself.
    pub fn build(&self) -> Box<dyn Family> {
        let Self {
            link, n_categories, ..
        } = *self;
        match self.name {
            FamilyName::Gaussian => Box::new(Gaussian),
            FamilyName::Binomial | FamilyName::Hazard => Box::new(Binomial { link }),
            FamilyName::Poisson if self.zero_inflated => Box::new(ZeroInflated(Poisson)),
            FamilyName::Poisson => Box::new(Poisson),
            FamilyName::NegativeBinomial if self.zero_inflated => {
                Box::new(ZeroInflated(NegativeBinomial))
            }
            FamilyName::NegativeBinomial => Box::new(NegativeBinomial),
            FamilyName::Gamma => Box::new(Gamma),
            FamilyName::Ordinal => Box::new(Ordinal { link, n_categories }),
            FamilyName::Multinomial => Box::new(Multinomial { n_categories }),
        }
    }
}

/// How many numbers of each kind a family takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    /// The predictors that each have the formula's fixed and random terms: one, or one for each
    /// multinomial category but the reference. They come first.
    pub equations: usize,
    /// All the predictors: the equations, and then that of zero inflation.
    pub predictors: usize,
    /// The family's own parameters: `log(sigma)`, `log(theta)`, the gamma's `log(shape)`, or the
    /// ordinal thresholds themselves.
    pub parameters: usize,
    /// How many of the parameters one row touches: two thresholds, or else all of them.
    pub parameters_per_row: usize,
}

impl Shape {
    /// The shape of a family with one predictor, whose every row touches all its parameters.
    fn with_parameters(parameters: usize) -> Self {
        Self {
            equations: 1,
            predictors: 1,
            parameters,
            parameters_per_row: parameters,
        }
    }

    /// The number of arguments of one row's log-density.
    pub fn arguments(&self) -> usize {
        self.predictors + self.parameters_per_row
    }
}

/// One row's outcome.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outcome {
    /// The amount, the count, the number of events, or the category counted from 0. The
    /// multinomial reference is category 0.
    pub value: f64,
    /// The binomial trials or the precision weight, and otherwise 1.
    pub size: f64,
}

/// A run of rows to evaluate at once, so that the loop over them can use vector instructions.
#[derive(Debug, Clone, Copy)]
pub struct Batch<'a> {
    /// Each row's [`Outcome::value`].
    pub values: &'a [f64],
    /// Each row's [`Outcome::size`].
    pub sizes: &'a [f64],
    /// The linear predictors, row after row.
    pub predictors: &'a [f64],
    /// All of the family's parameters.
    pub parameters: &'a [f64],
}

/// Where to write a batch's log-densities and their derivatives, row after row.
///
/// An empty slice is not wanted, and then no higher order is. Only `log_density` may be left out
/// while the derivatives are wanted. With `A` arguments and `E` equations, a row takes the room
/// that each field states.
#[derive(Debug, Default)]
pub struct Derivatives<'a> {
    /// 1: the log-density, less [`Family::constant`]. It is −∞ where the parameters are impossible.
    pub log_density: &'a mut [f64],
    /// `A`: the first derivatives.
    pub first: &'a mut [f64],
    /// `A × A`: the second derivatives.
    pub second: &'a mut [f64],
    /// `E × E × A`, the last index running fastest: the third derivatives, twice by an equation's
    /// predictor and once by any argument.
    pub third: &'a mut [f64],
}

/// The distribution of an outcome.
pub trait Family: Send + Sync {
    /// How many numbers of each kind it takes.
    fn shape(&self) -> Shape;

    /// Writes log-densities and their derivatives.
    fn evaluate(&self, batch: Batch<'_>, out: Derivatives<'_>);

    /// The part of the log-density that depends on no argument.
    fn constant(&self, outcome: Outcome) -> f64;

    /// The parameter that is a row's `slot`-th argument after its predictors. A row that touches
    /// fewer than the others may name any parameter, and has derivatives of zero there.
    fn parameter_index(&self, _value: f64, slot: usize) -> usize {
        slot
    }

    /// A rough fit of a model with no terms: each predictor, and then each parameter. `offsets`
    /// and `frequencies` have one number a row.
    fn start(
        &self,
        values: &[f64],
        sizes: &[f64],
        offsets: &[f64],
        frequencies: &[f64],
    ) -> Vec<f64>;

    /// The expected information about the first predictor. It is the weight of scoring and of
    /// quasi-likelihood.
    fn information(&self, size: f64, predictors: &[f64], parameters: &[f64]) -> f64;

    /// The expected outcome (for one trial), or else the probability of every category.
    fn mean(&self, predictors: &[f64], parameters: &[f64], out: &mut [f64]);

    /// The variance of [`Outcome::value`].
    fn variance(&self, size: f64, predictors: &[f64], parameters: &[f64]) -> f64;

    /// The probabilities of a smaller outcome, and of one that is no larger.
    fn cumulative(&self, outcome: Outcome, predictors: &[f64], parameters: &[f64]) -> (f64, f64);

    /// A random [`Outcome::value`].
    fn draw(&self, size: f64, predictors: &[f64], parameters: &[f64], rng: &mut ChaCha8Rng) -> f64;

    /// One row's log-density, with every constant.
    fn log_density(&self, outcome: Outcome, predictors: &[f64], parameters: &[f64]) -> f64 {
        let batch = Batch {
            values: &[outcome.value],
            sizes: &[outcome.size],
            predictors,
            parameters,
        };
        let mut log_density = [0.0];
        self.evaluate(
            batch,
            Derivatives {
                log_density: &mut log_density,
                ..Derivatives::default()
            },
        );
        log_density[0] + self.constant(outcome)
    }
}

/// The mean of `term(row)` over the rows, each counted by its weight.
fn weighted_mean(weights: &[f64], term: impl Fn(usize) -> f64 + Sync) -> f64 {
    parallel::sum(weights.len(), |row| weights[row] * term(row)) / sum(weights)
}
