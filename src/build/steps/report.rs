//! Computes what the `report` key asks for, and renders the results.

use std::path::PathBuf;

use crate::Result;
use crate::build::{Analysis, Files, Plan};
use crate::data::Needs;
use crate::fit::Executor;
use crate::report::{self, Templates};
use crate::results::Results;
use crate::spec::Spec;

pub(super) fn check(plan: &Plan) -> Result<()> {
    Templates::read(&plan.spec).map(drop)
}

/// Fills `results.report`.
pub(in crate::build) fn run(_analysis: &mut Analysis, _executor: &Executor) -> Result<()> {
    Ok(())
}

/// The report's files. It may put the hash of its templates into the provenance first.
pub(in crate::build) fn render(analysis: &mut Analysis) -> Result<Files> {
    let spec = &analysis.plan.spec;
    let templates = Templates::read(spec)?;
    analysis.results.provenance.templates = templates.hash();
    Ok(report::render(spec, &analysis.results, &templates)?
        .into_iter()
        .collect())
}

/// The files that list the analyses of an output folder, given the name and results of each.
pub(in crate::build) fn index(analyses: &[(String, Results)]) -> Result<Files> {
    let analyses: Vec<_> = analyses
        .iter()
        .map(|(folder, results)| report::Analysis { folder, results })
        .collect();
    Ok(report::index(&analyses, &Templates::default())?
        .into_iter()
        .collect())
}

/// The project's own templates and prose, for `watch`.
pub(in crate::build) fn input_files(spec: &Spec) -> Vec<PathBuf> {
    let named = [&spec.report.prose, &spec.report.templates]
        .into_iter()
        .flatten();
    let mut files: Vec<PathBuf> = named.map(|path| spec.folder().join(path)).collect();
    let inside = files
        .iter()
        .filter_map(|path| path.read_dir().ok())
        .flatten();
    let inside: Vec<PathBuf> = inside.flatten().map(|entry| entry.path()).collect();
    files.extend(inside);
    files
}

/// Asks for the columns of the data that the `report` key uses.
pub(in crate::build) fn add_needs(_needs: &mut Needs, _spec: &Spec) {}
