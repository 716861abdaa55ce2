//! What must hold for any text at all. The property tests and the fuzzer both check it.

use std::path::Path;

use tierfit::internals::spec::Spec;

/// A spec is read, or refused with a line that it has and an excerpt that can be underlined.
pub(crate) fn spec(text: &str) {
    let Err(error) = Spec::parse(Path::new("study.yaml"), text) else {
        return;
    };
    let place = &error.details().places[0];
    assert!(
        place.line <= text.split(['\n', '\r']).count(),
        "{text:?}: {error}"
    );
    let (line, span) = place.excerpt.as_ref().unwrap();
    assert!(line.get(span.clone()).is_some(), "{text:?}: {error}");
}
