//! The `tierfit` program.

fn main() {}
