//! What a build was made from.

use super::Plan;
use crate::numeric::Digest;
use crate::paths::shown_path;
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
