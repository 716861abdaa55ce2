//! Whether an output folder is behind its inputs, which can be told without a fit.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::compare::{InputChange, inputs};
use super::{Plan, Stored, Timings, find_specs, provenance};
use crate::report::Templates;
use crate::spec::Spec;

impl Stored {
    /// For each analysis whose inputs are no longer those of its results, a sentence that says so.
    /// Its spec is among `paths`, or else in the current folder.
    pub fn staleness(&self, paths: &[PathBuf]) -> BTreeMap<String, String> {
        let name = |file: &Path| {
            file.file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let specs = find_specs(paths).unwrap_or_default();
        let mut specs = BTreeMap::from_iter(specs.into_iter().map(|file| (name(&file), file)));
        let has_specs = !specs.is_empty();
        let nearby = find_specs(&[".".into()]).unwrap_or_default();
        let mut reasons = BTreeMap::new();
        for (folder, results) in &self.analyses {
            let is_its = |file: &&PathBuf| name(file) == *folder;
            let reason = match specs.remove(folder).or(nearby.iter().find(is_its).cloned()) {
                Some(file) => changed_inputs(&file, &results["provenance"]),
                None => has_specs
                    .then(|| "It has no spec: delete it, or name its spec with `--specs`.".into()),
            };
            reasons.extend(reason.map(|reason| (folder.clone(), reason)));
        }
        if !self.is_single {
            let unbuilt = |name| (name, "Its spec has not been built.".to_owned());
            reasons.extend(specs.into_keys().map(unbuilt));
        }
        reasons
    }
}

fn changed_inputs(file: &Path, stored: &Value) -> Option<String> {
    let Ok(spec) = Spec::read(file) else {
        return Some("Its spec is no longer valid: `tierfit check` says why.".into());
    };
    let mut current = Value::Object(stored.as_object().cloned().unwrap_or_default());
    current["spec"] = provenance::spec_hash(&spec).into();
    let templates = Templates::read(&spec);
    // Private data need not be at hand for a diff.
    let has_data = (spec.data.paths()).all(|path| spec.folder().join(path).exists());
    if has_data {
        let (Ok(plan), Ok(templates)) = (Plan::new(spec, &Timings::default()), templates) else {
            return Some("Its spec can no longer be built: `tierfit check` says why.".into());
        };
        let mut now = provenance::of(&plan);
        provenance::add_templates(&mut now, &templates);
        current = serde_json::to_value(now).ok()?;
    }
    let changes = inputs::changes(stored, &current);
    let changes = changes.iter().filter(|change| !change.is_release());
    let sentences = Vec::from_iter(changes.map(InputChange::to_string));
    (!sentences.is_empty())
        .then(|| sentences.join(" ") + " Run `tierfit build` to see what that changes.")
}
