//! Compares models, and adds each winner to the fitted ones.

use crate::Result;
use crate::build::{Analysis, Plan};
use crate::data::Needs;
use crate::fit::{Executor, Shard};
use crate::spec::Spec;

/// Asks for the columns of the data that the selections use.
pub(in crate::build) fn add_needs(needs: &mut Needs, spec: &Spec) {
    for column in spec
        .selection
        .values()
        .flat_map(|selection| &selection.hold_out)
    {
        needs.grouping(column);
    }
}

pub(super) fn check(_plan: &Plan) -> Result<()> {
    Ok(())
}

/// Fills `results.selection` and `winners`. A model added to `fitted` is summarised afterwards.
pub(in crate::build) fn run(_analysis: &mut Analysis, _executor: &Executor) -> Result<()> {
    Ok(())
}

/// Runs one shard's part of each selection's batches, for the sake of the cache alone.
pub(in crate::build) fn run_share(_plan: &Plan, _executor: &Executor, _shard: Shard) {}
