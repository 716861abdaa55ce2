//! Families and designs.

mod families;
