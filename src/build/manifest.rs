//! The list of the files that a build wrote into a folder.
//!
//! It tells our files from the user's, and shows whether one of ours was edited afterwards.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::numeric::Digest;

/// The list's own name.
pub(super) const MANIFEST: &str = ".tierfit-files";

/// The hash of each file, by its path within the folder.
#[derive(Debug, Default)]
pub(super) struct Manifest(BTreeMap<String, String>);

impl Manifest {
    pub(super) fn of<'a>(files: impl IntoIterator<Item = (&'a String, &'a Vec<u8>)>) -> Self {
        Self(
            files
                .into_iter()
                .map(|(path, bytes)| (path.clone(), hash(bytes)))
                .collect(),
        )
    }

    /// The list in this folder, if it has one.
    pub(super) fn read(folder: &Path) -> Option<Self> {
        let text = String::from_utf8(read_file(&folder.join(MANIFEST))?).ok()?;
        let entries = text.lines().filter_map(|line| line.split_once("  "));
        Some(Self(
            entries
                .map(|(hash, path)| (path.to_owned(), hash.to_owned()))
                .collect(),
        ))
    }

    pub(super) fn text(&self) -> String {
        self.0
            .iter()
            .map(|(path, hash)| format!("{hash}  {path}\n"))
            .collect()
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(super) fn lists(&self, path: &str) -> bool {
        path == MANIFEST || self.0.contains_key(path)
    }

    pub(super) fn lists_within(&self, folder: &str) -> bool {
        self.0.keys().any(|path| {
            path.strip_prefix(folder)
                .is_some_and(|rest| rest.starts_with('/'))
        })
    }

    /// Whether a file is listed with other contents than these.
    pub(super) fn contradicts(&self, path: &str, bytes: &[u8]) -> bool {
        self.0
            .get(path)
            .is_some_and(|listed| *listed != hash(bytes))
    }
}

/// A file of the output. A link is none, since it could lead anywhere.
pub(super) fn read_file(path: &Path) -> Option<Vec<u8>> {
    let is_file = path.symlink_metadata().ok()?.is_file();
    is_file.then(|| fs::read(path).ok())?
}

/// Whether two files are the same, but for their line endings.
pub(super) fn are_alike(one: &[u8], other: &[u8]) -> bool {
    one == other || hash(one) == hash(other)
}

/// Carriage returns are left out, because git adds them when it checks text out on Windows.
fn hash(bytes: &[u8]) -> String {
    let kept: Cow<'_, [u8]> = match bytes.contains(&b'\r') {
        true => bytes
            .iter()
            .copied()
            .filter(|byte| *byte != b'\r')
            .collect(),
        false => bytes.into(),
    };
    Digest::of_bytes(&kept).to_string()[..16].to_owned()
}

/// The contents of files, by their paths within a folder, with `/` between the parts.
pub type Files = BTreeMap<String, Vec<u8>>;
