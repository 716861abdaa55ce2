//! Turns text into a syntax tree of terms and expressions.
