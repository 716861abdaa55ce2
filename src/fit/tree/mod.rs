//! Grows and prunes regression and classification trees.

use serde::{Deserialize, Serialize};

use super::{Fit, Request};
use crate::{Error, Result};

/// A pruned tree.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tree {}

pub(super) fn fit(_request: &Request) -> Result<Fit> {
    Err(Error::new("`method: tree` is not available").about("method"))
}
