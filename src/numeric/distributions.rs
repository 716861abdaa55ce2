//! Tail probabilities and quantiles of the distributions that tests and intervals use.
