//! Turns fits into intervals, tests and effects.
//!
//! 1. A [`Fitted`] model gives an [`Estimator`], which holds its covariance or draws and its rule
//!    for degrees of freedom.
//! 2. Whatever is reported is a [`Quantity`] that goes through that estimator, so that no two
//!    tables disagree.
//! 3. [`summarise`] gathers a model's numbers, findings and figure data, and [`effects`] answers
//!    the spec's key of that name.

mod algebra;
mod axis;
mod between_within;
mod blocks;
mod bootstrap;
mod categorical;
mod copies;
mod criteria;
mod description;
pub mod descriptives;
mod dispersion;
pub mod effects;
mod estimator;
mod explained;
mod findings;
mod fitted;
pub(crate) mod flexible;
mod freedom;
mod grid;
mod groups;
mod hazard;
mod kenward_roger;
mod nesting;
mod parameters;
mod plots;
mod population_average;
pub mod posterior;
mod proportional_odds;
mod quantity;
mod reference;
mod reliability;
mod response;
mod sandwich;
mod scores;
mod summary;
mod terms;
mod variances;
mod working;

pub(crate) use axis::{Axis, Setting};
pub use bootstrap::simulate;
pub use copies::KnownGroupings;
pub use criteria::likelihood_basis;
pub(crate) use description::Meanings;
pub use estimator::Estimator;
pub use explained::variance_explained;
pub(crate) use findings::listed;
pub use fitted::{Fitted, Options, check};
pub(crate) use grid::{Grid, combination};
pub use nesting::Nesting;
pub(crate) use nesting::{is_constant_within, terms_of};
pub use parameters::Parameters;
pub use plots::{normal_quantiles, scatter};
pub use quantity::Quantity;
pub use response::normal_nodes;
pub use summary::{Summary, quick_summary, summarise};
