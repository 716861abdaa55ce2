//! The `accept` key: findings that the author has weighed, each with the reason.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::as_written;
use crate::{Error, Result};

/// A finding that no longer fails `--deny`. The report prints it with the reason.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[serde(expecting = "a finding's `code` and a `reason`")]
pub struct Acceptance {
    /// The finding's code, such as `singular_fit`.
    pub code: String,
    /// The model, selection or effect that the finding is about. Without it, any.
    #[serde(default, deserialize_with = "as_written")]
    pub subject: Option<String>,
    /// Why the conclusions stand in spite of it.
    pub reason: String,
}

impl Acceptance {
    pub(super) fn validate(&self) -> Result<()> {
        if self.reason.trim().is_empty() {
            let error = Error::new("an accepted finding needs a reason");
            return Err(error
                .help("say why the conclusions stand: the report prints it")
                .about("reason"));
        }
        Ok(())
    }
}
