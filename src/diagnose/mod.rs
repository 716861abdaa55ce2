//! Checks whether a fitted model can be believed.
