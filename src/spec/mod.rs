//! Turns YAML into a validated spec that knows the line of each value.

mod bayes;
mod choices;

pub use bayes::*;
pub use choices::{FamilyName, Link, Method};
