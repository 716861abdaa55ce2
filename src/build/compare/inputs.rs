//! Which inputs changed, by their provenance.

use std::fmt;

use serde_json::Value;

use super::keys_of_both;

/// An input that differs between two builds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum InputChange {
    /// The release of tierfit, from one version to another.
    Release(String, String),
    /// The spec's text.
    Spec,
    /// The seed, from one to another.
    Seed(String, String),
    /// A data file, and what became of it.
    Data(String, &'static str),
    /// The templates, within one release.
    Templates,
}

impl InputChange {
    /// Whether it is only the program that changed, which results should outlast.
    pub fn is_release(&self) -> bool {
        matches!(self, Self::Release(..))
    }
}

pub(super) fn changes(old: &Value, new: &Value) -> Vec<InputChange> {
    let mut changes = Vec::new();
    for path in keys_of_both(&old["data"], &new["data"]) {
        let what = match (old["data"].get(path), new["data"].get(path)) {
            (None, _) => "is new",
            (_, None) => "is no longer used",
            (before, after) if before != after => "changed",
            _ => continue,
        };
        changes.push(InputChange::Data(path.clone(), what));
    }
    if old["spec"] != new["spec"] {
        changes.push(InputChange::Spec);
    }
    if old["seed"] != new["seed"] {
        changes.push(InputChange::Seed(
            old["seed"].to_string(),
            new["seed"].to_string(),
        ));
    }
    let version = |provenance: &Value| provenance["version"].as_str().unwrap_or("").to_owned();
    if version(old) != version(new) {
        changes.push(InputChange::Release(version(old), version(new)));
    } else if old["templates"] != new["templates"] {
        changes.push(InputChange::Templates);
    }
    changes
}

impl fmt::Display for InputChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Release(old, new) => write!(out, "tierfit went from {old} to {new}."),
            Self::Spec => write!(out, "The spec changed."),
            Self::Seed(old, new) => write!(out, "The seed went from {old} to {new}."),
            Self::Data(path, what) => write!(out, "The data file `{path}` {what}."),
            Self::Templates => write!(out, "The templates changed."),
        }
    }
}
