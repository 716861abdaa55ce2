//! The `data` key.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;

/// The data file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Data(pub String);

impl Data {
    pub(super) fn validate(&self) -> Result<()> {
        Ok(())
    }
}
