//! The sections on selections, smooths and trees.

use super::section::Section;
use super::{Context, Files};
use crate::results::Model;

/// One section for each selection.
pub(super) fn sections(_context: &Context) -> Vec<Section> {
    Vec::new()
}

/// What a model's smooths or its tree add to its section.
pub(super) fn of_model(_context: &Context, _id: &str, _model: &Model) -> Section {
    Section::default()
}

/// Files for `tables/` that are written whatever the formats.
pub(super) fn files(_context: &Context) -> Files {
    Files::new()
}

/// Sentences for the methods.
pub(super) fn methods(_context: &Context) -> Vec<String> {
    Vec::new()
}
