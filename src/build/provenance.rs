//! What a build was made from.

use std::path::Path;

use super::Plan;
use crate::numeric::Digest;
use crate::report::Templates;
use crate::results::Provenance;
use crate::spec::Spec;

/// All but the hash of the templates, which the report's step adds.
pub(super) fn of(plan: &Plan) -> Provenance {
    let mut provenance = Provenance {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        seed: plan.spec.seed,
        spec: spec_hash(&plan.spec),
        ..Provenance::default()
    };
    for (position, file) in plan.files.iter().enumerate() {
        let (mut name, hash) = (
            shown_path(&file.path).to_owned(),
            file.sha256.clone().unwrap_or_default(),
        );
        if provenance
            .data
            .get(&name)
            .is_some_and(|other| *other != hash)
        {
            name = format!("{name} (file {})", position + 1);
        }
        provenance.data.insert(name, hash);
    }
    provenance
}

pub(super) fn spec_hash(spec: &Spec) -> String {
    Digest::of_bytes(spec.source.text().as_bytes()).to_string()
}

pub(super) fn add_templates(provenance: &mut Provenance, templates: &Templates) {
    (provenance.templates, provenance.own_templates) = (templates.hash(), templates.own_hash());
}

/// A data file's path for the output. An absolute one tells of the author's machine, and is cut to
/// the file's name.
pub(super) fn shown_path(written: &str) -> &str {
    let path = Path::new(written);
    match path.has_root() {
        true => path
            .file_name()
            .and_then(|name| name.to_str())
            .unwrap_or(written),
        false => written,
    }
}
