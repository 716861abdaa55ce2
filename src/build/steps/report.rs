//! Computes what the `report` key asks for, and renders the results.

use std::path::PathBuf;

use crate::Result;
use crate::build::{Analysis, Files, Plan};
use crate::data::Needs;
use crate::fit::Executor;
use crate::results::Results;
use crate::spec::Spec;

pub(super) fn check(_plan: &Plan) -> Result<()> {
    Ok(())
}

/// Fills `results.report`.
pub(in crate::build) fn run(_analysis: &mut Analysis, _executor: &Executor) -> Result<()> {
    Ok(())
}

/// The report's files. It may put the hash of its templates into the provenance first.
pub(in crate::build) fn render(_analysis: &mut Analysis) -> Result<Files> {
    Ok(Files::new())
}

/// The files that list the analyses of an output folder, given the name and results of each.
pub(in crate::build) fn index(_analyses: &[(String, Results)]) -> Result<Files> {
    Ok(Files::new())
}

/// The project's own templates and prose, for `watch`.
pub(in crate::build) fn input_files(_spec: &Spec) -> Vec<PathBuf> {
    Vec::new()
}

/// Asks for the columns of the data that the `report` key uses.
pub(in crate::build) fn add_needs(_needs: &mut Needs, _spec: &Spec) {}
