//! Turns text into a syntax tree of terms and expressions.
//!
//! `tokens` cuts the text up. `arithmetic` reads an [`Expr`], in which operators compute.
//! `algebra` reads a [`Formula`], in which they combine terms, as R's `terms()` does.

mod algebra;
mod arithmetic;
mod expr;
mod parts;
mod term_set;
mod tokens;

use std::fmt;
use std::ops::Deref;

use crate::Result;

pub use expr::{Argument, Expr, ExprKind, Operator, Prefix};
pub use parts::{Parts, RandomTerm, Term, Terms};

/// The most bytes in a formula or an expression.
pub const MAX_LENGTH: usize = 100_000;
/// The most brackets, calls and signs that may be open at once.
pub const MAX_NESTING: usize = 64;
/// The most operations in an expression that may each wait for the one before.
pub const MAX_CHAIN: usize = 250;
/// The most terms that a formula may expand into.
pub const MAX_TERMS: usize = 10_000;

/// A model formula: its [`Parts`], to which it dereferences, and its text, which it displays.
///
/// ```
/// use tierfit::internals::formula::Formula;
///
/// let formula = Formula::parse("y ~ a * b + (1 | school/class)")?;
/// let smaller = formula.update(". ~ . - a:b")?;
/// assert_eq!(smaller.to_string(), "y ~ a + b + (1 | school) + (1 | school:class)");
/// # Ok::<(), tierfit::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Formula {
    text: String,
    parts: Parts,
    /// The variables in the order first written, which is their order within an interaction.
    written_order: Vec<Expr>,
}

impl Formula {
    /// Reads a formula, with or without an outcome.
    pub fn parse(text: &str) -> Result<Self> {
        algebra::parse(text, None)
    }

    /// Reads a formula in which `.` stands for the same side of this one.
    ///
    /// Every span of the result is within `text`: what is inherited points at its `.`.
    pub fn update(&self, text: &str) -> Result<Self> {
        algebra::parse(text, Some(self))
    }

    /// A copy with some parts changed, such as a subset of the terms, written out term by term.
    #[must_use]
    pub fn edited(&self, edit: impl FnOnce(&mut Parts)) -> Self {
        let mut parts = self.parts.clone();
        edit(&mut parts);
        Self {
            text: parts.to_string(),
            parts,
            written_order: self.written_order.clone(),
        }
    }

    /// The formula as written, or term by term if it came from another.
    #[cfg(feature = "internals")]
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Deref for Formula {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.parts
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

/// Stores a type as the text that parses to it.
macro_rules! stored_as_text {
    ($type:ident) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(
                &self,
                serializer: S,
            ) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(&format_args!("{self:#}"))
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(
                deserializer: D,
            ) -> std::result::Result<Self, D::Error> {
                Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
            }
        }

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    };
}

stored_as_text!(Formula);
stored_as_text!(Expr);
