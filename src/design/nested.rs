//! Which fixed factors are nested in which, and the weights that average each within its parents.
//!
//! `b` is nested in `a` if each level of `b` occurs with only one level of `a`, or if the formula
//! says so, as `a / b` does: `a` is in every term that has `b`, and in another term too.

use std::collections::{BTreeSet, HashMap};

use crate::data::crossed;

/// Some factors, by their positions, with the parents of each.
#[derive(Debug, Clone)]
pub struct NestedFactors {
    /// Each factor's level in each row.
    codes: Vec<Vec<u32>>,
    /// The factors that each is nested in, directly or not.
    pub parents: Vec<BTreeSet<usize>>,
}

/// A combination of levels that has rows.
#[derive(Debug, Clone)]
pub struct Cell {
    /// The first of its rows.
    pub row: usize,
    /// One for each of the factors that are combined.
    pub levels: Vec<Level>,
}

/// A factor's level, among those that occur with the same levels of its parents.
#[derive(Debug, Clone, Copy)]
pub struct Level {
    /// Its number in the factor.
    pub code: u32,
    /// Its place among those levels, from 0.
    pub rank: usize,
    /// How many they are.
    pub count: usize,
}

impl Cell {
    /// Its share when each factor's levels count equally within their parents.
    pub fn weight(&self) -> f64 {
        let shares = self.levels.iter().map(|level| (level.count as f64).recip());
        shares.product()
    }
}

impl NestedFactors {
    /// Whether each level of `inner` occurs with only one of `outer`.
    pub fn is_within(inner: &[u32], outer: &[u32]) -> bool {
        let mut parent = HashMap::with_hasher(foldhash::fast::FixedState::default());
        let mut pairs = inner.iter().zip(outer);
        pairs.all(|(own, outer)| *parent.entry(own).or_insert(outer) == outer)
    }

    /// `terms` lists the factors of each term.
    pub fn new(codes: Vec<Vec<u32>>, terms: &[Vec<usize>]) -> Self {
        let count = codes.len();
        let pairs = || (0..count).flat_map(|a| (0..count).map(move |b| (a, b)));
        let is_written = |&(outer, inner): &(usize, usize)| {
            let some = |has_outer: bool, has_inner: bool| {
                let is_such = |term: &Vec<usize>| {
                    term.contains(&outer) == has_outer && term.contains(&inner) == has_inner
                };
                terms.iter().any(is_such)
            };
            some(true, true) && some(true, false) && !some(false, true)
        };
        let observed = pairs().filter(|&(a, b)| a != b && Self::is_within(&codes[b], &codes[a]));
        let mut parents = vec![BTreeSet::new(); count];
        for (outer, inner) in observed.chain(pairs().filter(is_written)) {
            // Of two factors that only rename each other, the earlier is the parent.
            if parents[outer].contains(&inner) {
                continue;
            }
            let above: Vec<usize> = parents[outer].iter().copied().chain([outer]).collect();
            for (factor, own) in parents.iter_mut().enumerate() {
                if factor == inner || own.contains(&inner) {
                    own.extend(&above);
                }
            }
        }
        Self { codes, parents }
    }

    /// These factors with their parents.
    pub fn with_parents(&self, factors: &[usize]) -> BTreeSet<usize> {
        let parents = factors.iter().flat_map(|&factor| &self.parents[factor]);
        parents.chain(factors).copied().collect()
    }

    /// The sets of factors that nesting joins. A factor that is crossed with all is a set by itself.
    pub fn families(&self) -> Vec<Vec<usize>> {
        joined((0..self.codes.len()).map(|factor| self.with_parents(&[factor])))
    }

    /// The observed combinations of these factors, whose parents must be among them.
    pub fn cells(&self, factors: &[usize]) -> Vec<Cell> {
        let mut rows = first_rows(factors.iter().map(|&factor| &self.codes[factor][..]));
        let levels_in = |row: usize, factors: &mut dyn Iterator<Item = &usize>| -> Vec<u32> {
            factors.map(|&factor| self.codes[factor][row]).collect()
        };
        rows.sort_by_cached_key(|&row| levels_in(row, &mut factors.iter()));
        let mut cells: Vec<Cell> = (rows.iter())
            .map(|&row| Cell {
                row,
                levels: Vec::new(),
            })
            .collect();
        for &factor in factors {
            let parents = |row: usize| levels_in(row, &mut self.parents[factor].iter());
            let mut siblings: HashMap<Vec<u32>, Vec<u32>> = HashMap::new();
            for &row in &rows {
                let own = siblings.entry(parents(row)).or_default();
                if let Err(place) = own.binary_search(&self.codes[factor][row]) {
                    own.insert(place, self.codes[factor][row]);
                }
            }
            for cell in &mut cells {
                let (own, code) = (&siblings[&parents(cell.row)], self.codes[factor][cell.row]);
                cell.levels.push(Level {
                    code,
                    rank: own.partition_point(|&other| other < code),
                    count: own.len(),
                });
            }
        }
        cells
    }

    /// Whether some combination of these factors, and of their parents, has no rows though the
    /// nesting allows it.
    pub fn has_empty_cell(&self, factors: &[usize]) -> bool {
        let factors = Vec::from_iter(self.with_parents(factors));
        factors.len() > 1 && self.cells(&factors).iter().map(Cell::weight).sum::<f64>() < 1.0 - 1e-9
    }
}

/// Numbers the combinations of some lists of levels, in the order met.
pub fn combined<'a>(mut lists: impl Iterator<Item = &'a [u32]>) -> Vec<u32> {
    let first = lists.next().unwrap_or_default();
    lists.fold(first.to_vec(), |all, next| crossed(&all, next))
}

fn first_rows<'a>(lists: impl Iterator<Item = &'a [u32]>) -> Vec<usize> {
    let codes = combined(lists);
    let mut is_new = vec![true; codes.iter().max().map_or(0, |&last| last as usize + 1)];
    let rows = 0..codes.len();
    rows.filter(|&row| std::mem::take(&mut is_new[codes[row] as usize]))
        .collect()
}

/// Merges the sets that share a member, directly or through others.
pub fn joined(sets: impl Iterator<Item = BTreeSet<usize>>) -> Vec<Vec<usize>> {
    let mut merged: Vec<BTreeSet<usize>> = Vec::new();
    for mut set in sets.filter(|set| !set.is_empty()) {
        let overlapping: Vec<_> = merged.extract_if(.., |it| !it.is_disjoint(&set)).collect();
        set.extend(overlapping.into_iter().flatten());
        merged.push(set);
    }
    merged.sort();
    merged.into_iter().map(Vec::from_iter).collect()
}
