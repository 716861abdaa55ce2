//! Ranks and averages models.
