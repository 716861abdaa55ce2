//! Turns a request into an immutable fit.

pub mod bayes;
mod executor;
mod fitted;
mod request;
pub mod tree;

pub use executor::*;
pub use fitted::*;
pub use request::{Request, Start};
