//! What smooths and trees add to a summary.

use serde::{Deserialize, Serialize};

/// One smooth term.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Smooth {}

/// A pruned tree.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TreeSummary {}
