//! Turns a request into an immutable fit.

pub mod bayes;
pub mod engine;
mod exact;
mod executor;
mod fitted;
pub mod generalized;
pub mod linear;
mod method;
pub mod optimise;
mod parameters;
pub mod predict;
mod profile;
mod request;
pub mod tree;
pub mod working;

pub use exact::Exact;
pub use executor::*;
pub use fitted::*;
pub use generalized::cluster_scores;
pub use method::comparable_likelihoods;
pub use parameters::Parameters;
pub use predict::{Groups, linear_predictors};
pub use profile::{Ends, Intervals, Profile, TermIntervals};
pub use request::{Request, Start};
