//! Turns results into tables, figures, equations and prose.
