//! Numbers the groups of a random term.

use std::collections::HashMap;
use std::sync::Arc;

use super::Grouping;
use super::numbers::complete;
use crate::Result;
use crate::data::{Factor, Table};
use crate::formula::Term;

/// The groups of one [`Grouping`].
#[derive(Debug, Clone, PartialEq)]
pub struct Groups {
    /// Such as `school` or `batch:cask`. A smooth's grouping has the smooth's name.
    pub name: String,
    /// The variables whose combinations are the groups. A smooth's single group has none.
    pub term: Option<Term>,
    /// The name of each group, such as `A:a`.
    pub levels: Arc<Vec<String>>,
}

/// Each row's position among other levels, or [`Factor::MISSING`] where its own is not one of them.
pub(super) fn codes_among(factor: &Factor, levels: &Arc<Vec<String>>) -> Arc<Vec<u32>> {
    if factor.levels == *levels {
        return factor.codes.clone();
    }
    let positions: HashMap<&String, u32> = levels.iter().zip(0..).collect();
    let position = |level| positions.get(level).copied().unwrap_or(Factor::MISSING);
    let by_level: Vec<u32> = factor.levels.iter().map(position).collect();
    Arc::new(factor.spread(&by_level, Factor::MISSING))
}

/// The combinations of two complete factors that have rows, with the first changing slowest.
fn crossed(outer: &Factor, inner: &Factor) -> Factor {
    let pairs = || {
        outer
            .codes
            .iter()
            .zip(inner.codes.iter())
            .map(|(&a, &b)| u64::from(a) << 32 | u64::from(b))
    };
    let mut present: Vec<u64> = Vec::new();
    pairs().for_each(|pair| present.extend((present.last() != Some(&pair)).then_some(pair)));
    present.sort_unstable();
    present.dedup();
    let mut latest = 0;
    let code = |pair: u64| {
        if present[latest] != pair {
            latest = present.partition_point(|&other| other < pair);
        }
        latest as u32
    };
    let codes = pairs().map(code).collect();
    // A colon within a level is quoted, or `a:b` with `c` would have the name of `a` with `b:c`.
    let name = |pair: &u64| {
        let (first, second) = (
            &outer.levels[(pair >> 32) as usize],
            &inner.levels[*pair as u32 as usize],
        );
        if second.contains([':', '"']) {
            format!("{first}:{second:?}")
        } else {
            format!("{first}:{second}")
        }
    };
    Factor::new(present.iter().map(name).collect(), codes)
}

fn combinations(term: &Term, table: &Table) -> Result<Factor> {
    let mut combined: Option<Factor> = None;
    for variable in &term.variables {
        let factor = complete(table.groups(variable)?, variable, table)?;
        combined = Some(combined.map_or_else(|| factor.clone(), |outer| crossed(&outer, &factor)));
    }
    Ok(combined.unwrap_or_default())
}

impl Groups {
    /// The groups that have rows, and each row's.
    pub(super) fn learn(term: &Term, frame: &Table) -> Result<(Self, Grouping)> {
        let factor = combinations(term, frame)?.without_unused();
        let groups = Self {
            name: term.to_string(),
            term: Some(term.clone()),
            levels: factor.levels,
        };
        let grouping = groups.grouping(Arc::unwrap_or_clone(factor.codes));
        Ok((groups, grouping))
    }

    pub(super) fn of_smooth(name: &str) -> Self {
        Self {
            name: name.into(),
            term: None,
            levels: Arc::new(vec![name.into()]),
        }
    }

    /// Whether this is the single group of a smooth, and no grouping of the data.
    pub fn is_smooth(&self) -> bool {
        self.term.is_none()
    }

    /// Whether a table has the columns that say which group a row is in.
    pub(super) fn can_place(&self, table: &Table) -> bool {
        self.term
            .iter()
            .flat_map(Term::columns)
            .all(|name| table.resolve(name).is_ok())
    }

    /// The groups of any rows. Without the columns that define them, all are unseen.
    pub(super) fn code(&self, table: &Table) -> Result<Grouping> {
        Ok(self.grouping(match &self.term {
            None => vec![0; table.n_rows()],
            Some(_) if !self.can_place(table) => vec![Grouping::UNSEEN; table.n_rows()],
            Some(term) => {
                Arc::unwrap_or_clone(codes_among(&combinations(term, table)?, &self.levels))
            }
        }))
    }

    fn grouping(&self, codes: Vec<u32>) -> Grouping {
        Grouping {
            name: self.name.clone(),
            n_levels: self.levels.len(),
            codes,
        }
    }
}
