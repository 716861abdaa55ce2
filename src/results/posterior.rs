//! What a posterior adds to a summary.

use serde::{Deserialize, Serialize};

/// The priors in force, and how the sampler fared.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PosteriorSummary {}

/// The leave-one-out score.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Loo {}
