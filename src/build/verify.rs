//! Whether a stored output folder is still what its spec and data give.

use std::fs;
use std::path::Path;

use super::compare::{Comparison, Wording};
use super::manifest::Manifest;
use super::{Built, RESULTS_FILE, read_results};

/// How a stored folder stands against a fresh build.
#[derive(Debug, Default)]
pub struct Verdict {
    comparison: Comparison,
    /// A sentence for each file that is missing, unreadable or edited.
    faults: Vec<String>,
}

impl Verdict {
    /// Compares the numbers, and checks that the other files are as their build left them.
    ///
    /// Those files are not compared with the fresh ones: on another processor a digit may round
    /// the other way, and another release may word them differently.
    pub fn new(built: &Built, folder: &Path) -> Self {
        let stored = match read_results(&folder.join(RESULTS_FILE)) {
            Ok(stored) => stored,
            Err(error) => {
                return Self {
                    faults: vec![format!("There are no results to compare with: {error}.")],
                    ..Self::default()
                };
            }
        };
        let fresh = serde_json::from_slice(&built.files[RESULTS_FILE]).unwrap_or_default();
        let manifest = Manifest::read(folder).unwrap_or_default();
        let mut names: Vec<&str> = manifest.paths().collect();
        if names.is_empty() {
            names = built.files.keys().map(String::as_str).collect();
        }
        let fault = |name: &str| match fs::read(folder.join(name)) {
            Err(_) => Some(format!("`{name}` is missing.")),
            Ok(bytes) if name != RESULTS_FILE && manifest.contradicts(name, &bytes) => {
                Some(format!("`{name}` was edited after it was built."))
            }
            Ok(_) => None,
        };
        Self {
            comparison: Comparison::new(&stored, &fresh),
            faults: names.into_iter().filter_map(fault).collect(),
        }
    }

    /// Whether the folder can stand as it is.
    pub fn holds(&self) -> bool {
        self.faults.is_empty() && self.comparison.holds()
    }

    /// What moved, or else what was allowed for.
    pub fn describe(&self, wording: Wording) -> String {
        let mut text = String::new();
        if self.comparison.holds() {
            text.extend(
                self.comparison
                    .inputs
                    .iter()
                    .map(|release| format!("{release}\n")),
            );
            for id in &self.comparison.redrawn {
                text += &format!(
                    "The draws of `{id}` differ, as they do between processors, and agree within Monte Carlo error.\n"
                );
            }
        } else {
            text += &self.comparison.describe(wording);
        }
        if !self.faults.is_empty() {
            text += &format!("{}\n\n", self.faults.join("\n"));
        }
        text
    }
}
