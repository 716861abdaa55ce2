//! Turns arguments into calls.
