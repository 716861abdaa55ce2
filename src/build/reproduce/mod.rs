//! Writes `reproduce.R`, which repeats an analysis with R's usual packages.
//!
//! It starts from the data files and not from our tables, so that it checks the data steps too.

mod data;
mod models;
mod syntax;

use super::Analysis;
use super::provenance::shown_path;
use syntax::{comment, text};

/// Functions that the script may call, a blank line apart. Each may call only those above it.
const HELPERS: &str = include_str!("helpers.R");

pub(super) fn script(analysis: &Analysis) -> String {
    let spec = &analysis.plan.spec;
    let path = text(shown_path(&spec.data.path));
    let mut body = format!(
        "# ---- The data ----\n\nfolder <- spec_folder({path})\n{}",
        data::prepare(analysis.plan)
    );
    for id in spec.models.keys() {
        body += &models::refit(&analysis.fitted[id], &analysis.results.models[id]);
    }
    let left_out = [
        (
            !spec.selection.is_empty(),
            "Selections are not repeated here. R has anova(), AIC() and MuMIn's dredge() for them.",
        ),
        (
            !spec.effects.is_empty(),
            "Effects are not repeated here. R has the emmeans and marginaleffects packages for them.",
        ),
    ];
    for (_, note) in left_out.iter().filter(|(applies, _)| *applies) {
        body += &format!("\n{}", comment(note));
    }
    let mut helpers = String::new();
    let definitions = HELPERS.replace('\r', "");
    for helper in definitions.trim_end().rsplit("\n\n") {
        let name = helper
            .lines()
            .find_map(|line| line.split_once(" <- function"))
            .map_or("", |parts| parts.0);
        if [&body, &helpers]
            .iter()
            .any(|code| code.contains(&format!("{name}(")))
        {
            helpers = format!("{helper}\n\n{helpers}");
        }
    }
    let heading = format!(
        "{}: the same data and models in R. Written by tierfit {}.",
        spec.title,
        env!("CARGO_PKG_VERSION")
    );
    format!(
        "{}#\n#   Rscript reproduce.R FOLDER     where FOLDER holds the spec\n\n{helpers}{body}",
        comment(&heading)
    )
}
