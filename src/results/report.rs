//! What the spec's `report` key asks to have computed.

use serde::{Deserialize, Serialize};

/// Descriptive statistics and the like.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReportResults {}
