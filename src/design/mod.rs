//! Turns a formula and a table into matrices, groups and names, and the recipe to code new rows.

mod matrices;

pub use matrices::{Grouping, Matrices, RandomTerm, Structure};
