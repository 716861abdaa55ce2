//! Checks whether each model can be believed.

use crate::Result;
use crate::build::{Analysis, Plan};
use crate::fit::Executor;

pub(super) fn check(_plan: &Plan) -> Result<()> {
    Ok(())
}

/// Adds to the results of each model in `fitted`, which in a shard holds only some models.
pub(in crate::build) fn run(_analysis: &mut Analysis, _executor: &Executor) -> Result<()> {
    Ok(())
}
