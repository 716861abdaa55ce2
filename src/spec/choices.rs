//! The fixed sets of words that a model's keys choose from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The distribution of the outcome.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FamilyName {
    /// A continuous outcome with normal errors.
    #[default]
    Gaussian,
    /// A yes or no, or a number of events in a number of trials.
    Binomial,
    /// A count.
    Poisson,
    /// A count whose variance is `mean + mean² / theta`.
    NegativeBinomial,
    /// A positive amount whose deviation grows with its mean.
    Gamma,
    /// Ordered categories.
    Ordinal,
    /// Unordered categories.
    Multinomial,
    /// The time to an event, in periods.
    Hazard,
}

/// The function of the mean that is linear in the predictors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    /// The mean itself.
    Identity,
    /// The logarithm.
    Log,
    /// The log-odds.
    Logit,
    /// The normal quantile.
    Probit,
    /// The complementary log-log, `log(-log(1 - p))`.
    Cloglog,
}

/// How a model is estimated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// The most accurate method that applies.
    #[default]
    Auto,
    /// Restricted maximum likelihood, for linear models.
    Reml,
    /// Maximum likelihood, where it needs no approximation.
    Ml,
    /// The Laplace approximation.
    Laplace,
    /// The sixth-order Laplace expansion, for one random intercept.
    Laplace6,
    /// Adaptive Gauss-Hermite quadrature.
    Agq,
    /// Restricted penalised quasi-likelihood.
    Pql,
    /// Sampling of the posterior.
    Bayes,
    /// A pruned regression or classification tree.
    Tree,
}

impl Method {
    /// The word that a spec uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Reml => "reml",
            Self::Ml => "ml",
            Self::Laplace => "laplace",
            Self::Laplace6 => "laplace6",
            Self::Agq => "agq",
            Self::Pql => "pql",
            Self::Bayes => "bayes",
            Self::Tree => "tree",
        }
    }
}
