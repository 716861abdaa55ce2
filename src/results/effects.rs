//! Means, slopes, predictions and their contrasts.

use serde::{Deserialize, Serialize};

/// One entry of the spec's `effects`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effect {}
