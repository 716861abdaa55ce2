//! The `selection` key.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Spec;
use crate::Result;

/// One comparison of models.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {}

impl Selection {
    /// Refuses what is wrong whatever the data. The caller adds the keys that lead here.
    pub(super) fn validate(&self, _spec: &Spec) -> Result<()> {
        Ok(())
    }
}
