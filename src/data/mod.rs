//! Turns files, and a spec's data steps, into a typed table.
