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
    /// The project's prose or templates; or the built-in ones, within one release.
    Templates,
    /// The project's prose or templates, perhaps: their hash was stored only together with that of
    /// the built-in ones, which the release has changed.
    PerhapsTemplates,
}

impl InputChange {
    /// Whether it is only the program that changed, which results should outlast.
    pub fn is_release(&self) -> bool {
        matches!(self, Self::Release(..))
    }
}

pub(in crate::build) fn changes(old: &Value, new: &Value) -> Vec<InputChange> {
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
    let is_release = version(old) != version(new);
    if is_release {
        changes.push(InputChange::Release(version(old), version(new)));
    }
    if old["templates"] != new["templates"] {
        let (before, after) = (&old["own_templates"], &new["own_templates"]);
        if is_release && before.is_null() && !after.is_null() {
            changes.push(InputChange::PerhapsTemplates);
        } else if !is_release || before != after {
            changes.push(InputChange::Templates);
        }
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
            Self::Templates => write!(out, "The prose or the templates changed."),
            Self::PerhapsTemplates => write!(
                out,
                "The prose or the templates may have changed: the earlier release recorded no hash of them alone."
            ),
        }
    }
}
