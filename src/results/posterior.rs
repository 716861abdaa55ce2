//! What a posterior adds to a summary.

use serde::{Deserialize, Serialize};

use super::Estimate;
use super::plots::Point;

/// The priors in force, and how the sampler fared.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PosteriorSummary {
    /// The number of chains.
    pub chains: usize,
    /// The draws of each chain that tuned the sampler.
    pub warmup: usize,
    /// The draws of each chain that were kept.
    pub draws: usize,
    /// The acceptance rate that the sampler was tuned for.
    pub target_accept: f64,
    /// The kept trajectories that diverged.
    pub divergences: usize,
    /// The most doublings of a trajectory.
    pub tree_depth: u64,
    /// The trajectories that were cut short at the greatest depth allowed.
    pub cut_short: usize,
    /// The least E-BFMI of the chains.
    pub e_bfmi: Option<f64>,
    /// Every prior, the defaults too.
    pub priors: Vec<PriorInForce>,
    /// Whether the draws are written to `tables/`.
    #[serde(skip)]
    pub save_draws: bool,
    /// The most doublings that a trajectory was allowed.
    pub deepest_allowed: u64,
    /// Each parameter's diagnostics and figures. Not written to `results.json`.
    #[serde(skip)]
    pub parameters: Vec<Sampled>,
    /// The data for the other figures, likewise.
    #[serde(skip)]
    pub plots: PosteriorPlots,
}

/// One prior.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PriorInForce {
    /// What it is on, such as `Days` or `sd(Subject: Days)`.
    pub parameter: String,
    /// As a spec would give it.
    pub prior: String,
    /// Whether the spec left it to the default.
    pub default: bool,
    /// How a default applies, where that is not simply to the parameter as written.
    pub applies: Option<String>,
}

/// The leave-one-out score, by Pareto smoothed importance sampling.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Loo {
    /// The expected log predictive density.
    pub elpd: Option<f64>,
    /// Its standard error.
    pub std_error: Option<f64>,
    /// The effective number of parameters.
    pub p_loo: Option<f64>,
    /// The largest Pareto k. Absent if it is infinite.
    pub largest_k: Option<f64>,
    /// The rows whose Pareto k is above 0.7, so that their scores cannot be trusted.
    pub n_unreliable: usize,
}

/// One parameter's draws.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sampled {
    /// As [`PriorInForce::parameter`].
    pub name: String,
    /// Its summary and diagnostics.
    pub estimate: Estimate,
    /// Chain after chain.
    pub draws: Vec<f64>,
    /// Its posterior and prior densities, where it has a figure.
    pub densities: Option<[Vec<(f64, f64)>; 2]>,
}

/// The data for a posterior's figures.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PosteriorPlots {
    /// Outcomes simulated from the prior, and from the posterior.
    pub predictive: Option<[Predictive; 2]>,
    /// One for each coefficient that varies between groups.
    pub shrinkage: Vec<Shrinkage>,
    /// Each row's number and Pareto k, thinned.
    pub pareto_k: Vec<(f64, f64)>,
}

/// The share of outcomes in each of some bins.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Predictive {
    /// The name of each bin, for an outcome with few values. Otherwise `x` is a bin's middle.
    pub ticks: Vec<String>,
    /// The median share over the simulated data sets, and the central 90% of them.
    pub simulated: Vec<Point>,
    /// The share in the data.
    pub observed: Vec<(f64, f64)>,
}

/// How far one coefficient of each group is drawn towards the others'.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Shrinkage {
    /// The key in [`super::Model::random`].
    pub grouping: String,
    /// The coefficient.
    pub term: String,
    /// Its value for all groups together.
    pub pooled: f64,
    /// Each group shown, smallest first: its estimate from its own rows alone, which may not
    /// exist, and its partially pooled one.
    pub groups: Vec<(Option<f64>, f64)>,
    /// The number of groups before thinning.
    pub total: usize,
}
