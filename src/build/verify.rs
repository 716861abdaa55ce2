//! Whether stored output is still what the specs and their data give.
//!
//! A file that a fresh build gives again, byte for byte, holds. One that differs can hold only if
//! the release or the processor differs too, since these change wording and last digits. It must
//! then have been written together with the stored results, which the folder's list shows, and
//! those results must hold.

use std::path::Path;

use serde_json::Value;

use super::compare::{Comparison, Wording};
use super::manifest::{Files, MANIFEST, Manifest, are_alike, read_file};
use super::stored::analysis_folders;
use super::{Built, RESULTS_FILE, read_results};
use crate::Result;

/// How a stored folder stands against a fresh build.
#[derive(Debug, Default)]
pub struct Verdict {
    comparison: Comparison,
    /// A sentence for each file that is missing, edited or out of date.
    faults: Vec<String>,
}

impl Verdict {
    /// Judges one analysis's folder.
    pub fn new(built: &Built, folder: &Path) -> Self {
        let stored = match read_results(&folder.join(RESULTS_FILE)) {
            Ok(stored) => stored,
            Err(error) => {
                return Self::of_faults([format!(
                    "There are no results to compare with: {error}."
                )]);
            }
        };
        let fresh = serde_json::from_slice(&built.files[RESULTS_FILE]).unwrap_or_default();
        let comparison = Comparison::new(&stored, &fresh);
        let Some(manifest) = Manifest::read(folder) else {
            let faults = vec![no_manifest()];
            return Self { comparison, faults };
        };
        let results = read_file(&folder.join(RESULTS_FILE)).unwrap_or_default();
        let are_together =
            manifest.lists(RESULTS_FILE) && !manifest.contradicts(RESULTS_FILE, &results);
        let is_other_build = are_together && !are_alike(&results, &built.files[RESULTS_FILE]);
        let is_other_release = is_other_build && !is_of_this_release(&stored);
        let inputs = &built.results.provenance;
        let hashes = Vec::from_iter([&inputs.spec].into_iter().chain(inputs.data.values()));

        let mut faults = Vec::new();
        let listed = manifest
            .paths()
            .filter(|name| !built.files.contains_key(*name));
        for name in built.files.keys().map(String::as_str).chain(listed) {
            let fault = match (read_file(&folder.join(name)), built.files.get(name)) {
                _ if !manifest.lists(name) && is_other_release => continue,
                // Where the results fail, which files a new build would add or change is no news.
                _ if !manifest.lists(name) && !comparison.holds() => continue,
                (None, _) => "is missing",
                _ if !manifest.lists(name) => "is not in the folder's list",
                _ if name == RESULTS_FILE => continue,
                (Some(bytes), _) if manifest.contradicts(name, &bytes) => {
                    "was edited after it was built"
                }
                _ if !comparison.holds() => continue,
                (Some(bytes), Some(fresh)) if are_alike(&bytes, fresh) => continue,
                (Some(bytes), Some(fresh))
                    if is_other_build && has_same(&hashes, &bytes, fresh) =>
                {
                    continue;
                }
                (_, None) if is_other_release => continue,
                _ => "is from another build than the results",
            };
            faults.push(format!("`{name}` {fault}."));
        }
        Self { comparison, faults }
    }

    /// Judges the index in the output root. If `is_every_spec`, no other analysis may be there.
    pub fn of_root(analyses: &[Built], out: &Path, is_every_spec: bool) -> Result<Self> {
        let folders = analysis_folders(out);
        let is_built = |name: &&String| analyses.iter().any(|built| built.spec.name() == **name);
        let others = Vec::from_iter(folders.iter().filter(|name| !is_built(name)));
        let mut faults = Vec::new();
        if is_every_spec {
            faults.extend(others.iter().map(|name| {
                format!(
                    "`{name}` is the output of no spec: delete that folder, or name its spec too."
                )
            }));
        }
        let is_current = |name: &String| {
            read_results(&out.join(name).join(RESULTS_FILE))
                .is_ok_and(|stored| is_of_this_release(&stored))
        };
        // Another release may word the index differently, and so may another spec's template.
        let is_exact = others.is_empty() && folders.iter().all(is_current);
        faults.extend(index_faults(&super::index(analyses, out)?, out, is_exact));
        Ok(Self::of_faults(faults))
    }

    fn of_faults(faults: impl IntoIterator<Item = String>) -> Self {
        Self {
            faults: faults.into_iter().collect(),
            ..Self::default()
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

fn no_manifest() -> String {
    format!("`{MANIFEST}` is missing, so the other files cannot be vouched for.")
}

fn is_of_this_release(results: &Value) -> bool {
    results["provenance"]["version"] == env!("CARGO_PKG_VERSION")
}

/// Whether a stored file has each of these texts that the fresh one has.
fn has_same(texts: &[&String], stored: &[u8], fresh: &[u8]) -> bool {
    let [stored, fresh] = [stored, fresh].map(String::from_utf8_lossy);
    (texts.iter()).all(|text| stored.contains(*text) || !fresh.contains(*text))
}

fn index_faults(index: &Files, out: &Path, is_exact: bool) -> Vec<String> {
    let Some(manifest) = Manifest::read(out) else {
        return vec![no_manifest()];
    };
    let fault = |(name, fresh): (&String, &Vec<u8>)| {
        let fault = match read_file(&out.join(name)) {
            // The user has a page of their own under this name.
            _ if !manifest.lists(name) && out.join(name).exists() => return None,
            None => "is missing",
            Some(bytes) if manifest.contradicts(name, &bytes) => "was edited after it was built",
            Some(bytes) if are_alike(&bytes, fresh) => return None,
            Some(bytes) if !is_exact && linked_reports(&bytes) == linked_reports(fresh) => {
                return None;
            }
            Some(_) => "is out of date",
        };
        Some(format!("`{name}` {fault}."))
    };
    index.iter().filter_map(fault).collect()
}

/// The folders whose reports a page links to.
fn linked_reports(page: &[u8]) -> Vec<String> {
    let page = String::from_utf8_lossy(page);
    let links = page
        .match_indices("/report.html")
        .map(|(end, _)| &page[..end]);
    let folders = links.filter_map(|before| before.rsplit(['(', '"', '/', ' ']).next());
    folders.map(String::from).collect()
}
