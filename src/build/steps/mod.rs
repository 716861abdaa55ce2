//! What each feature adds to a build.
//!
//! Each has a `run`, which adds to the analysis. One with keys of its own also has a `check`, which
//! validates them against the data and fits nothing. Errors name keys from the top of the spec.

pub(super) mod diagnostics;
pub(super) mod effects;
pub(super) mod posterior;
pub(super) mod report;
pub(super) mod selection;

use super::Plan;
use crate::Result;

pub(super) fn check(plan: &Plan) -> Result<()> {
    selection::check(plan)?;
    effects::check(plan)?;
    diagnostics::check(plan)?;
    report::check(plan)
}
