//! The distribution of one row's outcome, given its linear predictors.
//!
//! A row's log-density has *arguments*: its linear predictors, then the few family parameters that
//! the row touches. Every method of fitting, every held-out loss and every simulated residual goes
//! through [`Family`]. All else that differs between families is in a [`Description`].

mod description;
mod jet;
mod link;
mod part;
mod special;
mod zero_inflated;

use std::ops::Deref;

use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::numeric::dense::sum;
use crate::numeric::parallel;

pub use description::{
    Bounds, Description, Equation, Kind, Parameter, RFunctions, Support, Symbols,
};
pub use link::Link;
pub use part::{ModelPart, OtherParts};

/// Declares each family's file, whose name is the family's in a spec.
macro_rules! families {
    ($($file:ident: $name:ident,)*) => {
        $(mod $file;)*

        /// The distribution of the outcome. It dereferences to its [`Description`].
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum FamilyName {
            $(#[doc = stringify!($file)] $name,)*
        }

        impl FamilyName {
            /// Every family.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The word that a spec uses.
            pub fn name(self) -> &'static str {
                [$(stringify!($file)),*][self as usize]
            }

            fn description(self) -> &'static Description {
                [$(&$file::DESCRIPTION),*][self as usize]
            }
        }
    };
}

families! {
    gaussian: Gaussian,
    binomial: Binomial,
    poisson: Poisson,
    negative_binomial: NegativeBinomial,
    gamma: Gamma,
    beta: Beta,
    ordinal: Ordinal,
    multinomial: Multinomial,
    hazard: Hazard,
}

impl FamilyName {
    /// The families of which something holds.
    pub fn all_with(holds: impl Fn(&Description) -> bool) -> impl Iterator<Item = Self> {
        Self::ALL
            .iter()
            .copied()
            .filter(move |family| holds(family))
    }

    /// The family that becomes this one when its parameter is infinite.
    pub fn with_extra_variance(self) -> Option<Self> {
        Self::all_with(|it| it.parameter.is_some_and(|it| it.limit == Some(self))).next()
    }

    /// The name of its positive parameter.
    pub fn parameter_name(self) -> Option<ParameterName> {
        Some(ParameterName(self.parameter?.key))
    }
}

impl Default for FamilyName {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl Deref for FamilyName {
    type Target = Description;

    fn deref(&self) -> &Description {
        self.description()
    }
}

impl schemars::JsonSchema for FamilyName {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "FamilyName".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let choice = |family: &Self| serde_json::json!({"description": family.summary, "type": "string", "const": family.name()});
        let choices = Vec::from_iter(Self::ALL.iter().map(choice));
        schemars::json_schema!({"description": "The distribution of the outcome.", "oneOf": choices})
    }
}

/// The [`Parameter::key`] of some family.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ParameterName(pub &'static str);

impl ParameterName {
    /// Those of every family.
    pub fn all() -> impl Iterator<Item = Self> {
        FamilyName::ALL.iter().filter_map(|it| it.parameter_name())
    }
}

impl<'de> Deserialize<'de> for ParameterName {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let word = String::deserialize(input)?;
        let found = Self::all().find(|name| name.0 == word);
        found.ok_or_else(|| serde::de::Error::custom("no family has this parameter"))
    }
}

/// A family with all that is needed to build it. It dereferences to its [`Description`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FamilyChoice {
    /// The distribution.
    pub name: FamilyName,
    /// The link of the mean, or of the cumulative probabilities.
    pub link: Link,
    /// The number of categories of an ordinal or multinomial outcome, and otherwise 0.
    pub n_categories: usize,
    /// The parts that the model has beside the mean, each with one more linear predictor.
    pub other_parts: OtherParts,
}

impl FamilyChoice {
    /// That of a linear model.
    pub fn linear() -> Self {
        Self {
            name: FamilyName::Gaussian,
            link: Link::Identity,
            n_categories: 0,
            other_parts: OtherParts::default(),
        }
    }

    /// The family itself.
    pub fn build(&self) -> Box<dyn Family> {
        (self.name.build)(self)
    }

    /// Whether the model is a generalized linear one in the strict sense, with nothing but a mean.
    pub fn is_exponential(&self) -> bool {
        self.kind == Kind::Exponential && self.other_parts.is_empty()
    }

    /// Whether quasi-likelihood applies.
    pub fn allows_quasi_likelihood(&self) -> bool {
        self.is_exponential() && self.has_fixed_variance()
    }
}

impl Deref for FamilyChoice {
    type Target = Description;

    fn deref(&self) -> &Description {
        self.name.description()
    }
}

/// How many numbers of each kind a family takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    /// The predictors that each have the formula's fixed and random terms: one, or one for each
    /// multinomial category but the reference. They come first.
    pub equations: usize,
    /// All the predictors: the equations, and then one for each other part.
    pub predictors: usize,
    /// The family's own parameters: the logarithm of its [`Parameter`], or the ordinal thresholds.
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
