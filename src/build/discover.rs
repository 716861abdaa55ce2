//! Finds the specs that a command was pointed at.

use std::fs;
use std::path::{Path, PathBuf};

use crate::paths::Project;
use crate::spec::Spec;
use crate::{Error, Result};

/// Each path that is a file, and the specs directly inside each that is a folder.
pub fn find_specs(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut specs: Vec<PathBuf> = Vec::new();
    for path in paths {
        for spec in specs_at(path)? {
            // Folder names that differ only in case are one folder on macOS and Windows.
            let folder = |spec: &Path| {
                spec.file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .to_lowercase()
            };
            match specs.iter().find(|other| folder(other) == folder(&spec)) {
                None if folder(&spec).starts_with('.') => {
                    let message = format!("`{}` would have a hidden output folder", spec.display());
                    return Err(Error::new(message)
                        .help("give it a name that does not begin with a full stop"));
                }
                None => specs.push(spec),
                Some(other) if other.canonicalize().ok() == spec.canonicalize().ok() => {}
                Some(other) => {
                    let message = format!(
                        "`{}` and `{}` would share an output folder",
                        other.display(),
                        spec.display()
                    );
                    return Err(Error::new(message)
                        .help("rename one, or build them with different `--out` folders"));
                }
            }
        }
    }
    Ok(specs)
}

fn specs_at(path: &Path) -> Result<Vec<PathBuf>> {
    let start = "`tierfit init DATA` writes a first spec";
    let unreadable = |error| Error::file("read", path, &error);
    match fs::metadata(path) {
        Err(error) => {
            return Err(
                unreadable(error).help(format!("name a spec or a folder of specs; {start}"))
            );
        }
        Ok(about) if !about.is_dir() && is_data_name(path) => {
            return Err(
                Error::new(format!("`{}` is data, and not a spec", path.display())).help(start),
            );
        }
        Ok(about) if !about.is_dir() => return Ok(vec![path.to_owned()]),
        Ok(_) => {}
    }
    let mut specs = Vec::new();
    for entry in fs::read_dir(path).map_err(unreadable)? {
        let file = entry.map_err(unreadable)?.path();
        if is_spec_name(&file) && !file.is_dir() {
            // A message quotes a spec's lines, so a link must not pass off some other file as one.
            Project::around(path)?.require_file(&file)?;
            specs.push(file);
        }
    }
    if specs.is_empty() {
        return Err(Error::new(format!("`{}` holds no `.yaml` file", path.display())).help(start));
    }
    specs.sort();
    Ok(specs)
}

fn is_data_name(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
    ["csv", "tsv", "gz", "xlsx", "xls", "sav", "zsav", "dta"]
        .iter()
        .any(|known| extension == *known)
}

/// Whether a file in a folder of specs is one. Hidden files are editors' and systems' own.
fn is_spec_name(file: &Path) -> bool {
    let name = file
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    !name.starts_with('.') && (name.ends_with(".yaml") || name.ends_with(".yml"))
}

/// A spec's file, and those that it names. One that cannot be read names none.
pub fn input_files(file: &Path) -> Vec<PathBuf> {
    let mut files = vec![file.to_owned()];
    if let Ok(spec) = Spec::read(file) {
        files.extend(spec.data.paths().map(|path| spec.folder().join(path)));
        files.extend(super::steps::report::input_files(&spec));
    }
    files
}
