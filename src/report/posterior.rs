//! The sections on priors and sampling.

use super::Context;
use super::section::Section;
use crate::results::Model;

/// One section for each posterior.
pub(super) fn sections(_context: &Context) -> Vec<Section> {
    Vec::new()
}

/// A model's leave-one-out score, for the tables of fit.
pub(super) fn elpd(_model: &Model) -> Option<f64> {
    None
}

/// Sentences for the methods, on a model's priors and sampler.
pub(super) fn methods(_context: &Context, _model: &Model) -> Vec<String> {
    Vec::new()
}
