//! A model's `priors` and `sampler` keys.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The priors that the user gives.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Priors {}

/// How long to sample.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sampler {}
