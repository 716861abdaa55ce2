//! Turns fits into intervals, tests and effects.
