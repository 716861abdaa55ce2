//! What a formula expands into.

use std::fmt;
use std::ops::Range;

use super::expr::{Expr, distinct_columns, write_joined};

/// The outcome and the terms of a formula. It displays as a formula, term by term.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Parts {
    /// The left side, which may be a call of `cbind` or `Surv`; none in a one-sided formula.
    pub response: Option<Expr>,
    /// The fixed effects.
    pub fixed: Terms,
    /// What is inside each `offset()`.
    pub offsets: Vec<Expr>,
    /// Each whole call of `s()`. It has at least one argument.
    pub smooths: Vec<Expr>,
    /// The random terms in the order written, with `a/b` expanded into `a` and `a:b`.
    pub random: Vec<RandomTerm>,
}

/// The terms of one linear predictor.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Terms {
    /// False after `0 +` or `- 1`.
    pub intercept: bool,
    /// In R's order: main effects, then two-way interactions and so on, each kind as written.
    pub terms: Vec<Term>,
}

/// One variable or an interaction of several. It displays as R labels it, such as `a:log(b)`.
#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    /// Distinct and never empty, in the order in which the formula first mentions them.
    pub variables: Vec<Expr>,
}

/// Effects that vary between groups: `(effects | group)`.
#[derive(Debug, Clone, PartialEq)]
pub struct RandomTerm {
    /// What varies.
    pub effects: Terms,
    /// The variables whose combinations are the groups. It displays as the grouping's name.
    pub group: Term,
    /// False for `||`.
    pub correlated: bool,
}

impl Parts {
    /// Every expression on the right side, with repeats.
    pub fn predictors(&self) -> impl Iterator<Item = &Expr> {
        let random = self.random.iter().flat_map(RandomTerm::variables);
        self.fixed
            .variables()
            .chain(&self.smooths)
            .chain(&self.offsets)
            .chain(random)
    }

    /// The distinct columns that either side uses.
    pub fn columns(&self) -> Vec<&str> {
        distinct_columns(self.response.iter().chain(self.predictors()))
    }

    /// The distinct columns that define groups.
    pub fn grouping_columns(&self) -> Vec<&str> {
        distinct_columns(self.random.iter().flat_map(|term| &term.group.variables))
    }
}

impl Terms {
    /// The variables of every term, with repeats.
    pub fn variables(&self) -> impl Iterator<Item = &Expr> {
        self.terms.iter().flat_map(|term| &term.variables)
    }

    /// The summands that spell these terms.
    fn summands(&self) -> Vec<String> {
        let constant = match (self.intercept, self.terms.is_empty()) {
            (false, _) => Some("0".into()),
            (true, true) => Some("1".into()),
            (true, false) => None,
        };
        let terms = self.terms.iter().map(|term| format!("{term:#}"));
        constant.into_iter().chain(terms).collect()
    }
}

impl Term {
    /// Whether every variable of `other` is in this term, as `a:b` contains `a` and itself.
    pub fn contains(&self, other: &Term) -> bool {
        let has = |variable| self.variables.contains(variable);
        other.variables.iter().all(has)
    }

    /// The distinct columns that it uses.
    pub fn columns(&self) -> Vec<&str> {
        distinct_columns(&self.variables)
    }

    /// The bytes from its first variable to its last.
    pub fn span(&self) -> Range<usize> {
        let spans = || self.variables.iter().map(|variable| &variable.span);
        let start = spans().map(|span| span.start).min().unwrap_or(0);
        start..spans().map(|span| span.end).max().unwrap_or(0)
    }
}

impl RandomTerm {
    /// The variables on both sides of the bar, with repeats.
    pub fn variables(&self) -> impl Iterator<Item = &Expr> {
        self.effects.variables().chain(&self.group.variables)
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_joined(&self.variables, ":", out)
    }
}

impl fmt::Display for RandomTerm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bar = if self.correlated { "|" } else { "||" };
        let effects = self.effects.summands().join(" + ");
        write!(out, "({effects} {bar} {:#})", self.group)
    }
}

impl fmt::Display for Parts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(response) = &self.response {
            write!(out, "{response:#} ")?;
        }
        let mut summands = self.fixed.summands();
        summands.extend(self.smooths.iter().map(|smooth| format!("{smooth:#}")));
        summands.extend(self.offsets.iter().map(|by| format!("offset({by:#})")));
        summands.extend(self.random.iter().map(RandomTerm::to_string));
        write!(out, "~ {}", summands.join(" + "))
    }
}
