//! Reproducible reports for multilevel statistics.
//!
//! Data flows down this list of modules, and none imports one below it. `docs/architecture.md`
//! says why they are cut as they are.

// The blank lines keep rustfmt from sorting the list.
pub mod error;

pub mod numeric;

pub mod formula;

pub mod family;

pub mod spec;

pub mod data;

pub mod design;

pub mod fit;

pub mod replicate;

pub mod results;

pub mod describe;

pub mod estimand;

pub mod uncertainty;

pub mod inference;

pub mod select;

pub mod diagnose;

mod paths;
pub mod report;

pub mod build;

pub mod cli;

pub use error::{Error, Result};
