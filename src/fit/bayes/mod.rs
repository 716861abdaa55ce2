//! Samples the posterior.

use serde::{Deserialize, Serialize};

use super::{Executor, Fit, Request};
use crate::{Error, Result};

/// Draws from a posterior.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Posterior {}

pub(super) fn fit(_request: &Request, _executor: &Executor) -> Result<Fit> {
    Err(Error::new("`method: bayes` is not available").about("method"))
}
