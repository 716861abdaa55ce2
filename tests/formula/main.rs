//! Formulas and expressions: their terms and names against R, their faults, and their laws.

mod faults;
mod laws;
mod properties;
mod terms;
