//! `tierfit verify`.

use clap::Args;

use super::messages::{annotate, answer};
use super::options::{Specs, Work};
use super::{Failure, Outcome};
use crate::build::compare::{Format, Wording};
use crate::build::{Builder, Verdict};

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
    let mut outcome = Ok(());
    for built in Builder::new(None).build(&arguments.specs.paths)? {
        let folder = arguments.work.out.join(built.spec.name());
        let verdict = Verdict::new(&built, &folder);
        let (folder, account) = (folder.display(), verdict.describe(wording));
        if verdict.holds() {
            answer(&format!("{folder} holds.\n{account}"))?;
        } else {
            let message = format!("{folder} no longer holds.\n\n{account}");
            answer(&message)?;
            annotate(
                "error",
                "Stale output",
                message.trim_end(),
                Some(&built.spec.place(&[])),
            );
            outcome = Err(Failure::Check);
        }
    }
    if outcome.is_err() {
        answer("If the change is meant, run `tierfit build` and commit the output.\n")?;
    }
    outcome
}
