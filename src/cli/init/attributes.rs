//! The lines of `.gitattributes` that keep git from changing line endings, and with them the hashes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexSet;

use super::SPECS;
use crate::build::{find_specs, input_files};
use crate::{Error, Result};

pub(super) const FILE: &str = ".gitattributes";

/// Adds the lines that the file lacks, and says whether there were any.
pub(super) fn extend() -> Result<bool> {
    let append = || -> io::Result<bool> {
        let mut file = File::options().append(true).create(true).open(FILE)?;
        let bytes = fs::read(FILE)?;
        let old = String::from_utf8_lossy(&bytes);
        let new: String = patterns()
            .iter()
            .map(|pattern| format!("{pattern} -text"))
            .filter(|line| !old.lines().any(|had| had.trim() == line))
            .map(|line| line + "\n")
            .collect();
        if new.is_empty() {
            return Ok(false);
        }
        let gap = if old.is_empty() || old.ends_with('\n') {
            ""
        } else {
            "\n"
        };
        write!(file, "{gap}{new}").map(|()| true)
    };
    append().map_err(|error| Error::file("write", Path::new(FILE), &error))
}

/// Our two folders, and each input of the specs that lies elsewhere in the project.
fn patterns() -> IndexSet<String> {
    let mut patterns = IndexSet::from([format!("/{SPECS}/**"), "/output/**".to_owned()]);
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let specs = find_specs(&[SPECS.into()]).unwrap_or_default();
    for input in specs.iter().flat_map(|spec| input_files(spec)) {
        if let Ok(real) = input.canonicalize()
            && let Ok(path) = real.strip_prefix(&here)
            && !path.starts_with(SPECS)
        {
            let parts = path.iter().map(|part| part.to_string_lossy());
            let pattern: String = parts.map(|part| format!("/{}", literal(&part))).collect();
            patterns.insert(quoted(pattern + if real.is_dir() { "/**" } else { "" }));
        }
    }
    patterns
}

/// A name in which git finds no wildcard.
fn literal(name: &str) -> String {
    let escaped = name.chars().map(|c| match c {
        '*' | '?' | '[' | '\\' => format!("\\{c}"),
        _ if c.is_control() => "?".to_owned(),
        _ => c.to_string(),
    });
    escaped.collect()
}

/// A space would end the pattern.
fn quoted(pattern: String) -> String {
    match pattern.contains(' ') {
        true => format!("\"{}\"", pattern.replace('\\', "\\\\").replace('"', "\\\"")),
        false => pattern,
    }
}
