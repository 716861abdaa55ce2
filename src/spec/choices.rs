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

impl FamilyName {
    /// The word that a spec uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gaussian => "gaussian",
            Self::Binomial => "binomial",
            Self::Poisson => "poisson",
            Self::NegativeBinomial => "negative_binomial",
            Self::Gamma => "gamma",
            Self::Ordinal => "ordinal",
            Self::Multinomial => "multinomial",
            Self::Hazard => "hazard",
        }
    }

    /// The links that it can have, the default first.
    pub fn links(self) -> &'static [Link] {
        match self {
            Self::Gaussian => &[Link::Identity],
            Self::Binomial | Self::Ordinal | Self::Hazard => {
                &[Link::Logit, Link::Probit, Link::Cloglog]
            }
            Self::Poisson | Self::NegativeBinomial | Self::Gamma => &[Link::Log],
            Self::Multinomial => &[Link::Logit],
        }
    }
}

impl Link {
    /// The word that a spec uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Identity => "identity",
            Self::Log => "log",
            Self::Logit => "logit",
            Self::Probit => "probit",
            Self::Cloglog => "cloglog",
        }
    }
}

/// The degrees of freedom of a linear mixed model's tests.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DfMethod {
    /// Satterthwaite's, from the observed Hessian.
    #[default]
    Satterthwaite,
    /// Kenward and Roger's, with their adjusted covariance.
    KenwardRoger,
}

/// Where the coefficients' standard errors come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StandardErrors {
    /// The model's own, corrected for few groups in a generalized mixed model under `method: auto`.
    #[default]
    Auto,
    /// The model's own covariance, with no correction.
    Model,
    /// A sandwich over the groups, corrected for few of them.
    Robust,
}

/// How the intervals of variance components are found.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VarianceIntervals {
    /// From the profile likelihood.
    #[default]
    Profile,
    /// From the curvature at the optimum.
    Wald,
    /// From refits to data simulated from the model.
    Bootstrap,
}
