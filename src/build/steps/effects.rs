//! Computes means, slopes and predictions.

use crate::Result;
use crate::build::{Analysis, Plan};
use crate::fit::Executor;

pub(super) fn check(_plan: &Plan) -> Result<()> {
    Ok(())
}

/// Fills `results.effects`.
pub(in crate::build) fn run(_analysis: &mut Analysis, _executor: &Executor) -> Result<()> {
    Ok(())
}
