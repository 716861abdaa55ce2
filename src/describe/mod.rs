//! Describes data, with no model.

mod descriptives;
mod scatter;

pub use descriptives::{columns_of_level, describe};
pub use scatter::{normal_quantiles, scatter};
