//! Rankings and averages of models.

use serde::{Deserialize, Serialize};

/// One entry of the spec's `selection`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {}
