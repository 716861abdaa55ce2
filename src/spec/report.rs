//! The `report` and `labels` keys.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Spec;
use crate::Result;

/// The words that the report shows in place of the data's names.
pub type Labels = indexmap::IndexMap<String, String>;

/// What the report holds, and its formats.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Report {}

impl Report {
    /// Refuses what is wrong whatever the data. The caller adds the keys that lead here.
    pub(super) fn validate(&self, _spec: &Spec) -> Result<()> {
        Ok(())
    }
}
