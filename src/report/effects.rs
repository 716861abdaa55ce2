//! The sections on means, slopes and predictions.

use super::Context;
use super::section::Section;
use crate::results::Model;

/// One section for each effect.
pub(super) fn sections(_context: &Context) -> Vec<Section> {
    Vec::new()
}

/// What is added to a model's section, such as standardised coefficients.
pub(super) fn of_model(_context: &Context, _id: &str, _model: &Model) -> Section {
    Section::default()
}

/// Sentences for the methods.
pub(super) fn methods(_context: &Context) -> Vec<String> {
    Vec::new()
}
