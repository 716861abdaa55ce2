//! `tierfit verify`.

use std::path::Path;

use clap::Args;

use super::messages::{annotate, answer};
use super::options::{Specs, Work};
use super::{Failure, Outcome};
use crate::build::compare::{Format, Wording};
use crate::build::{Builder, Verdict};
use crate::error::Place;

/// Refit without the cache, and fail if the stored output no longer holds
#[derive(Debug, Args)]
#[command(after_help = "\
Examples:
  tierfit verify                        Check output/ against analyses/
  tierfit verify paper.yaml --out site  Check site/paper/

It writes nothing. Digits that differ only as they would on another processor are allowed.")]
pub(super) struct Arguments {
    #[command(flatten)]
    specs: Specs,
    #[command(flatten)]
    work: Work,
    /// List every value that moved, and not only the leading ones
    #[arg(long)]
    all: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    arguments.work.start_threads()?;
    let wording = Wording {
        format: Format::Text,
        all: arguments.all,
    };
    let (paths, out) = (&arguments.specs.paths, &arguments.work.out);
    let analyses = Builder::new(None).build(paths)?;
    let mut outcome = Ok(());
    let mut fail = |folder: &Path, verdict: &Verdict, place: Option<&Place>| {
        let account = verdict.describe(wording);
        let message = format!("{} no longer holds.\n\n{account}", folder.display());
        outcome = Err(Failure::Check);
        answer(&message).map(|()| annotate("error", "Stale output", message.trim_end(), place))
    };
    for built in &analyses {
        let folder = out.join(built.spec.name());
        let verdict = Verdict::new(built, &folder);
        if verdict.holds() {
            let account = verdict.describe(wording);
            answer(&format!("{} holds.\n{account}", folder.display()))?;
        } else {
            fail(&folder, &verdict, Some(&built.spec.place(&[])))?;
        }
    }
    // Single specs are a choice among the project's, and a folder stands for them all.
    let verdict = Verdict::of_root(&analyses, out, paths.iter().any(|path| path.is_dir()))?;
    if !verdict.holds() && out.exists() {
        fail(out, &verdict, None)?;
    }
    if outcome.is_err() {
        answer("If the change is meant, run `tierfit build` and commit the output.\n")?;
    }
    outcome
}
