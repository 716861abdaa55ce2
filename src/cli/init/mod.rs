//! `tierfit init`.

mod attributes;
mod draft;
mod guess;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::Outcome;
use super::messages::remark;
use crate::build::{Analysis, Plan, Timings};
use crate::data::{self, Needs};
use crate::fit::Executor;
use crate::spec::{Data, Spec};
use crate::{Error, Result};

const SPECS: &str = "analyses";
const WORKFLOW: &str = ".github/workflows/tierfit.yml";

/// Write a first spec for a data file, under analyses/
#[derive(Debug, Args)]
#[command(after_help = "\
Examples:
  tierfit init data/pupils.csv  Write analyses/pupils.yaml
  tierfit init --workflow       Write a GitHub workflow for the specs that you have")]
pub(super) struct Arguments {
    /// The data: delimited text, Excel, SPSS or Stata
    #[arg(required_unless_present = "workflow")]
    data: Option<String>,
    /// Also write a GitHub workflow that builds, verifies and publishes the reports
    #[arg(long)]
    workflow: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let spec = arguments.data.as_deref().map(first_spec).transpose()?;
    let workflow = arguments
        .workflow
        .then(|| (PathBuf::from(WORKFLOW), workflow()));
    let files: Vec<_> = spec.into_iter().chain(workflow).collect();
    files
        .iter()
        .try_for_each(|(path, _)| require_absent(path))?;
    for (path, text) in &files {
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            File::create_new(path)?.write_all(text.as_bytes())
        };
        write().map_err(|error| Error::file("write", path, &error))?;
        remark(&format!("Wrote {}", path.display()));
    }
    if attributes::extend()? {
        remark(&format!(
            "Added lines to {}, so that git keeps the line endings that the hashes cover",
            attributes::FILE
        ));
    }
    if arguments.data.is_some() {
        remark("\nIts models are a guess. Edit them, and run `tierfit build`.");
    }
    if !arguments.workflow && !Path::new(WORKFLOW).exists() {
        remark(
            "`tierfit init --workflow` adds a GitHub workflow that builds, verifies and publishes.",
        );
    }
    Ok(())
}

fn require_absent(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(Error::new(format!("`{}` already exists", path.display()))
            .help("edit it, or move it away first")),
        Err(_) => Ok(()),
    }
}

/// The fullest guess that can be fitted, as a spec's path and text.
fn first_spec(data: &str) -> Result<(PathBuf, String)> {
    let name = Path::new(data)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let name = Path::new(name.trim_end_matches(".gz").trim_start_matches('.')).file_stem();
    let name = name.unwrap_or_default().to_string_lossy();
    let path = Path::new(SPECS).join(format!("{name}.yaml"));
    require_absent(&path)?;
    let loaded = data::load(&Data::at(data), Path::new(""), &Needs::everything())?;
    let shapes = guess::shapes(&loaded.table);
    // Only the user can say what `WEIGHT BY` means, and their first build asks them to.
    let weighted = loaded.files[0].weight_by.as_ref().map(|_| false);
    let from_specs = path_from_specs(Path::new(data))?;

    let mut failure = Error::new(format!("`{data}` has no column that a model could predict"))
        .help("it needs a header, and a column of numbers or of a few categories");
    for guess in guess::guesses(&shapes) {
        // The folder of specs may not exist yet, so the trial reads the data from here.
        let trial = Spec::parse(
            Path::new("init.yaml"),
            &draft::spec(&name, data, &shapes, &guess),
        );
        let timings = Timings::default();
        let plan = trial.and_then(|mut spec| {
            spec.data.weighted = weighted;
            Plan::new(spec, &timings)
        });
        match plan.and_then(|plan| Analysis::fit(&plan, |_| true, &Executor::default()).map(drop)) {
            Ok(()) => return Ok((path, draft::spec(&name, &from_specs, &shapes, &guess))),
            Err(error) => {
                failure = Error::new(format!(
                    "no model of `{data}` could be fitted: {}",
                    error.details().message
                ))
            }
        }
    }
    Err(failure)
}

/// The way to a file from the folder of specs.
fn path_from_specs(file: &Path) -> Result<String> {
    let real = |path: &Path| {
        path.canonicalize()
            .map_err(|error| Error::file("read", path, &error))
    };
    let specs =
        real(Path::new(SPECS)).or_else(|_| real(Path::new(".")).map(|here| here.join(SPECS)))?;
    // The file itself may be a link, and keeps its name.
    let folder = real(&Path::new(".").join(file.parent().unwrap_or(file)))?;
    let whole = folder.join(file.file_name().unwrap_or_default());
    let Some((steps_up, rest)) = specs
        .ancestors()
        .enumerate()
        .find_map(|(steps, shared)| Some((steps, whole.strip_prefix(shared).ok()?)))
    else {
        return Ok(whole.to_string_lossy().into_owned());
    };
    let parts: Vec<_> = rest.iter().map(|part| part.to_string_lossy()).collect();
    Ok("../".repeat(steps_up) + &parts.join("/"))
}

fn workflow() -> String {
    let address = match env!("CARGO_PKG_REPOSITORY") {
        "" => "${{ vars.TIERFIT_GIT }}",
        known => known,
    };
    include_str!("workflow.yml")
        .replace("@VERSION@", env!("CARGO_PKG_VERSION"))
        .replace("@ADDRESS@", address)
}
