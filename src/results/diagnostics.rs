//! The checks of a model.

use serde::{Deserialize, Serialize};

/// Whether a model can be believed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Diagnostics {}
