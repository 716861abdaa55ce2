//! The methods of estimation, and what each can give.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

    /// What follows "fitted by", unless that is a likelihood with or without an approximation.
    pub fn estimator(self) -> Option<&'static str> {
        match self {
            Self::Reml => Some("restricted maximum likelihood (REML)"),
            Self::Pql => Some("restricted penalised quasi-likelihood (PQL)"),
            Self::Bayes => Some("Bayesian sampling (NUTS)"),
            Self::Tree => Some("recursive partitioning"),
            Self::Auto | Self::Ml | Self::Laplace | Self::Laplace6 | Self::Agq => None,
        }
    }

    /// The name of its approximation to the likelihood's integral, if it makes one.
    pub fn approximation(self) -> Option<&'static str> {
        match self {
            Self::Laplace => Some("Laplace approximation"),
            Self::Laplace6 => Some("sixth-order Laplace expansion"),
            Self::Agq => Some("adaptive Gauss-Hermite quadrature"),
            Self::Auto | Self::Reml | Self::Ml | Self::Pql | Self::Bayes | Self::Tree => None,
        }
    }

    /// Whether the choice is left to the program.
    pub fn is_automatic(self) -> bool {
        self == Self::Auto
    }

    /// Whether it gives coefficients. A tree has only predictions.
    pub fn has_coefficients(self) -> bool {
        self != Self::Tree
    }

    /// Whether it gives draws from a posterior.
    pub fn is_posterior(self) -> bool {
        self == Self::Bayes
    }

    /// Whether it gives an optimum, with standard errors from the curvature there.
    pub fn is_maximised(self) -> bool {
        self.has_coefficients() && !self.is_posterior()
    }

    /// Whether its likelihood is the restricted one, which compares only between equal fixed parts.
    pub fn is_restricted(self) -> bool {
        self == Self::Reml
    }

    /// Whether it solves a working model's equations, and has no likelihood of the data.
    pub fn is_quasi_likelihood(self) -> bool {
        self == Self::Pql
    }

    /// Whether it sums over nodes.
    pub fn has_nodes(self) -> bool {
        self == Self::Agq
    }

    /// Whether it takes the integral further than Laplace's approximation does.
    pub fn refines_laplace(self) -> bool {
        matches!(self, Self::Agq | Self::Laplace6)
    }
}
