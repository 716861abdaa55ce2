//! What each feature adds to a build.
//!
//! Each has a `check`, which validates its keys against the data and fits nothing, and a `run`,
//! which adds to the analysis. Their errors name keys from the top of the spec.

pub(super) mod diagnostics;
pub(super) mod effects;
pub(super) mod posterior;
pub(super) mod report;
pub(super) mod selection;

use super::Plan;
use crate::Result;

pub(super) fn check(plan: &Plan) -> Result<()> {
    posterior::check(plan)?;
    selection::check(plan)?;
    effects::check(plan)?;
    diagnostics::check(plan)?;
    report::check(plan)
}
