//! The draws of a posterior, as a fit holds them.

use serde::{Deserialize, Serialize};

use crate::numeric::Matrix;
use crate::numeric::chains::Mixing;
use crate::spec::Prior;

/// Draws from a posterior.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Posterior {
    /// One column a draw, chain after chain: the coefficients, the family's parameters, and then
    /// each random term's covariance matrix, column after column.
    pub draws: Matrix,
    /// The draws whose group effects were kept, which is all of them unless the effects are many:
    /// the column of `draws`, and each term's effects with one column a group.
    pub effects: Vec<(usize, Vec<Matrix>)>,
    /// How each chain fared.
    pub chains: Vec<Chain>,
    /// The acceptance rate that the sampler was tuned for.
    pub target_accept: f64,
    /// Every prior.
    pub priors: Vec<InForce>,
}

/// How one chain fared over its kept draws.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    /// The trajectories that diverged.
    pub divergences: usize,
    /// The most doublings of a trajectory.
    pub tree_depth: u64,
    /// The trajectories that were cut short at the deepest tree.
    pub cut_short: usize,
    /// The estimated Bayesian fraction of missing information: how freely the energy moves.
    pub e_bfmi: f64,
}

/// One prior, as the report prints it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InForce {
    /// A coefficient's name, or a class such as `sd`.
    pub parameter: String,
    /// The random term of a standard deviation or of correlations, and the standard deviation's effect.
    pub effect: Option<(usize, Option<usize>)>,
    /// The distribution.
    pub prior: Prior,
    /// Present for a default, with any words on how it applies.
    pub default: Option<String>,
}

impl Posterior {
    /// The number of divergent trajectories.
    pub fn divergences(&self) -> usize {
        self.chains.iter().map(|chain| chain.divergences).sum()
    }

    /// The diagnostics of any quantity, from its draws.
    pub fn mixing(&self, draws: &[f64]) -> Option<Mixing> {
        Mixing::of(draws, self.chains.len())
    }
}
