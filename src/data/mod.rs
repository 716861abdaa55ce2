//! Turns files, and a spec's data steps, into a typed table.

mod cells;
mod column;
mod declare;
mod evaluate;
mod factor;
mod names;
mod origin;
mod table;

pub use column::{Column, date_text, number_text};
pub use evaluate::{Substitute, is_summary};
pub use factor::Factor;
pub use table::Table;
