//! What the results were made from.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The inputs of a build. Hashes are SHA-256, in hexadecimal.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// The version of tierfit.
    pub version: String,
    /// The spec's seed.
    pub seed: u64,
    /// The hash of the spec.
    pub spec: String,
    /// The hash of each data file, under its path in the spec.
    pub data: IndexMap<String, String>,
    /// The hash of the templates.
    pub templates: String,
    /// The hash of the project's own prose and templates alone, if it has any.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub own_templates: String,
}
