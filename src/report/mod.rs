//! Turns results into tables, figures, equations and prose.

pub mod escape;
pub mod figure;
pub mod number;
pub mod section;
pub mod table;
