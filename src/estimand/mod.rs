//! What is asked of a model, as a function of its parameters.
//!
//! A [`Quantity`] is the answer with its gradient, or its value at each draw. It knows nothing of
//! standard errors: `uncertainty` finds those. The rest of the folder builds the rows at which a
//! model is asked for a mean or a slope.

pub(crate) mod axis;
pub(crate) mod grid;
mod quantity;
pub(crate) mod reference;

pub use quantity::Quantity;
