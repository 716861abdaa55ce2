//! Decides what a column of cells holds.

mod dates;

pub(super) use dates::iso_date;
