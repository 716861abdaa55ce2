//! Descriptive statistics.
