//! Turns specs into output folders.
