//! The checks of each model, and the verdicts at the top of the page.

use serde::Serialize;

use super::Context;
use super::section::Section;

/// Whether a model can be believed, in a sentence or two.
#[derive(Debug, Clone, Default, Serialize)]
pub(super) struct Verdict {
    /// The model's label.
    pub(super) model: String,
    /// Plain text.
    pub(super) text: String,
    /// The names of the figures to link to.
    pub(super) figures: Vec<String>,
}

/// One verdict for each model that was checked.
pub(super) fn verdicts(_context: &Context) -> Vec<Verdict> {
    Vec::new()
}

/// One section for each model that was checked.
pub(super) fn sections(_context: &Context) -> Vec<Section> {
    Vec::new()
}
