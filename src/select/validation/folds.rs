//! Divides the observations into those that a model is fitted to and those that it predicts.
//!
//! A *block* is what is held out whole: an observation, a person's periods, or a group.

use rand::RngExt;
use rand::seq::SliceRandom;
use serde::Serialize;

use super::hold_out::HoldOut;
use crate::design::{Design, Matrices};
use crate::numeric::Seed;
use crate::spec::{Criterion, Selection};
use crate::{Error, Result};

const DEFAULT_FOLDS: usize = 10;
const DEFAULT_RESAMPLES: usize = 200;
/// The most observations that frequencies may stand for, since each is dealt on its own.
const MOST_OBSERVATIONS: f64 = 2e7;

/// The blocks, and how they are dealt.
#[derive(Debug, Serialize)]
pub(super) struct Folds {
    pub(super) criterion: Criterion,
    pub(super) n_folds: usize,
    pub(super) repeats: usize,
    pub(super) by_groups: bool,
    /// The design's rows, unit after unit, and where each unit's end. A unit is a group, or else a
    /// row of the data, which may stand for several blocks.
    rows: Vec<usize>,
    ends: Vec<usize>,
    /// Each block's unit.
    units: Vec<u32>,
    /// Each unit's category, or quartile, of the outcome.
    strata: Vec<u32>,
    /// Each row's frequency.
    frequencies: Vec<f64>,
}

/// One division of the blocks.
pub(super) struct Split {
    /// The blocks that are predicted.
    pub(super) held: Vec<u32>,
    /// For a resample, how often each block is in it. Otherwise all the others are in once.
    counts: Option<Vec<u32>>,
}

impl Folds {
    /// `outcome` is each row's amount, or `None` where the design's outcome is a category.
    pub(super) fn new(
        keys: &Selection,
        design: &Design,
        outcome: Option<&[f64]>,
        hold_out: Option<&HoldOut>,
    ) -> Result<Self> {
        let matrices = &*design.matrices;
        let unit_of = match hold_out {
            Some(groups) => groups.codes.clone(),
            None => (0..matrices.n_rows())
                .map(|row| design.unit_of(row))
                .collect(),
        };
        let mut rows: Vec<usize> = (0..matrices.n_rows()).collect();
        rows.sort_by_key(|&row| unit_of[row]);
        let ends = (1..=rows.len())
            .filter(|&end| {
                rows.get(end)
                    .is_none_or(|&next| unit_of[next] != unit_of[rows[end - 1]])
            })
            .collect();
        let mut folds = Self {
            criterion: keys.criterion,
            n_folds: 1,
            repeats: keys
                .repeats
                .unwrap_or(if keys.criterion == Criterion::Bootstrap {
                    DEFAULT_RESAMPLES
                } else {
                    1
                }),
            by_groups: hold_out.is_some(),
            rows,
            ends,
            units: Vec::new(),
            strata: Vec::new(),
            frequencies: (0..matrices.n_rows())
                .map(|row| matrices.frequency(row))
                .collect(),
        };
        let units = 0..folds.ends.len();
        folds.units = if folds.by_groups || keys.criterion == Criterion::LeaveOneOut {
            units.map(|unit| unit as u32).collect()
        } else if matrices.n_obs() <= MOST_OBSERVATIONS {
            units
                .flat_map(|unit| {
                    std::iter::repeat_n(unit as u32, folds.frequency_of(unit) as usize)
                })
                .collect()
        } else {
            return Err(Error::new(format!("these rows stand for {} observations, and at most {MOST_OBSERVATIONS} can be dealt", matrices.n_obs()))
                .help("use `criterion: leave_one_out` or `aicc`")
                .about("criterion"));
        };
        folds.strata = folds.strata(matrices, outcome);
        folds.n_folds = folds.count(keys)?;
        Ok(folds)
    }

    fn count(&self, keys: &Selection) -> Result<usize> {
        let (n_blocks, what) = (
            self.n_blocks(),
            if self.by_groups { "groups" } else { "rows" },
        );
        match (self.criterion, keys.folds) {
            _ if n_blocks < 2 => Err(Error::new(format!(
                "there must be at least two {what} to hold one out"
            ))
            .about(if self.by_groups {
                "hold_out"
            } else {
                "criterion"
            })),
            // The spec's number of folds may have been meant for rows.
            (Criterion::Kfold, Some(folds)) if self.by_groups && keys.hold_out.is_none() => {
                Ok(folds.min(n_blocks))
            }
            (Criterion::Kfold, Some(folds)) if folds > n_blocks => Err(Error::new(format!(
                "{n_blocks} {what} cannot be dealt into {folds} folds"
            ))
            .help("lower `folds`")
            .about("folds")),
            (Criterion::Kfold, folds) => Ok(folds.unwrap_or(DEFAULT_FOLDS.min(n_blocks))),
            (Criterion::LeaveOneOut, _) => Ok(n_blocks),
            _ => Ok(1),
        }
    }

    /// A row's category, or a person's last status. Amounts, and the means of groups, go by quartiles.
    fn strata(&self, matrices: &Matrices, outcome: Option<&[f64]>) -> Vec<u32> {
        let units = 0..self.ends.len();
        if outcome.is_none() && !self.by_groups {
            return units
                .map(|unit| matrices.outcome[self.rows[self.ends[unit] - 1]] as u32)
                .collect();
        }
        let is_binomial = matrices.family.has_trials();
        let value = |row: usize| {
            outcome.unwrap_or(&matrices.outcome)[row]
                / if is_binomial { matrices.size(row) } else { 1.0 }
        };
        let mean = |unit: usize| {
            let sum = |term: &dyn Fn(usize) -> f64| {
                self.rows_of(unit)
                    .iter()
                    .map(|&row| self.frequencies[row] * term(row))
                    .sum::<f64>()
            };
            sum(&value) / sum(&|_| 1.0)
        };
        let means: Vec<f64> = units.map(mean).collect();
        let mut sorted: Vec<f64> = self
            .units
            .iter()
            .map(|&unit| means[unit as usize])
            .collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let cuts = [1, 2, 3].map(|quarter| sorted[(sorted.len() - 1) * quarter / 4]);
        means
            .iter()
            .map(|mean| cuts.iter().filter(|cut| mean > cut).count() as u32)
            .collect()
    }

    fn rows_of(&self, unit: usize) -> &[usize] {
        &self.rows[unit.checked_sub(1).map_or(0, |earlier| self.ends[earlier])..self.ends[unit]]
    }

    fn frequency_of(&self, unit: usize) -> f64 {
        self.frequencies[self.rows_of(unit)[0]]
    }

    pub(super) fn n_blocks(&self) -> usize {
        self.units.len()
    }

    pub(super) fn n_splits(&self) -> usize {
        self.n_folds * self.repeats
    }

    /// How many rows the blocks have in all.
    pub(super) fn n_members(&self) -> usize {
        self.units
            .iter()
            .map(|&unit| self.rows_of(unit as usize).len())
            .sum()
    }

    /// Whether each fold is a single observation or person.
    pub(super) fn is_one_by_one(&self) -> bool {
        self.criterion == Criterion::LeaveOneOut && !self.by_groups
    }

    /// A block's rows, each with the number of its observations that the block has.
    pub(super) fn members(&self, block: u32) -> impl Iterator<Item = (usize, f64)> + '_ {
        let rows = self.rows_of(self.units[block as usize] as usize).iter();
        rows.map(|&row| {
            (
                row,
                if self.by_groups {
                    self.frequencies[row]
                } else {
                    1.0
                },
            )
        })
    }

    /// How many identical blocks this one stands for. Leaving out any of them is the same fit.
    pub(super) fn copies(&self, block: u32) -> f64 {
        if self.is_one_by_one() {
            self.frequency_of(block as usize)
        } else {
            1.0
        }
    }

    /// These splits, which are numbered repeat after repeat.
    pub(super) fn splits(
        &self,
        numbers: std::ops::Range<usize>,
        seed: Seed,
    ) -> impl Iterator<Item = Split> + '_ {
        let mut dealt: (usize, Vec<u32>) = (usize::MAX, Vec::new());
        numbers.map(move |number| {
            let (repeat, fold, n_blocks) = (
                number / self.n_folds,
                number % self.n_folds,
                self.n_blocks(),
            );
            let rng = || seed.with(&(self.criterion, repeat as u64)).rng();
            match self.criterion {
                Criterion::Kfold => {
                    if dealt.0 != repeat {
                        dealt = (repeat, (0..n_blocks as u32).collect());
                        dealt.1.shuffle(&mut rng());
                        dealt
                            .1
                            .sort_by_key(|&block| self.strata[self.units[block as usize] as usize]);
                    }
                    Split {
                        held: dealt.1[fold..]
                            .iter()
                            .step_by(self.n_folds)
                            .copied()
                            .collect(),
                        counts: None,
                    }
                }
                Criterion::Bootstrap => {
                    let (mut counts, mut rng) = (vec![0; n_blocks], rng());
                    (0..n_blocks)
                        .for_each(|_| counts[rng.random_range(0..n_blocks as u32) as usize] += 1);
                    Split {
                        held: (0..n_blocks as u32)
                            .filter(|&block| counts[block as usize] == 0)
                            .collect(),
                        counts: Some(counts),
                    }
                }
                _ => Split {
                    held: vec![fold as u32],
                    counts: None,
                },
            }
        })
    }

    /// The rows that a split trains on, their frequencies there, and which copy of its group each
    /// is in. A group that a resample has twice is two groups.
    pub(super) fn training(&self, split: &Split) -> Training {
        let mut frequencies = self.frequencies.clone();
        let mut again = Vec::new();
        match &split.counts {
            None => split
                .held
                .iter()
                .flat_map(|&block| self.members(block))
                .for_each(|(row, count)| frequencies[row] -= count),
            Some(counts) => {
                frequencies.fill(0.0);
                for (block, &times) in (0..).zip(counts) {
                    let together = if self.by_groups { times.min(1) } else { times };
                    self.members(block)
                        .for_each(|(row, count)| frequencies[row] += count * f64::from(together));
                    again.extend((together..times).flat_map(|copy| {
                        self.members(block)
                            .map(move |(row, count)| (row, count, copy))
                    }));
                }
            }
        }
        let once = frequencies
            .into_iter()
            .enumerate()
            .filter(|(_, count)| *count > 0.0)
            .map(|(row, count)| (row, count, 0));
        let (rows, frequencies, copies) = once.chain(again).collect();
        Training {
            rows,
            frequencies,
            copies,
        }
    }

    /// Whether each group of a grouping lies within one unit.
    pub(super) fn contains(&self, codes: &[u32], n_levels: usize) -> bool {
        let mut units = vec![None; n_levels];
        (0..self.ends.len()).all(|unit| {
            self.rows_of(unit)
                .iter()
                .all(|&row| *units[codes[row] as usize].get_or_insert(unit) == unit)
        })
    }
}

/// The rows that one split trains on.
pub(super) struct Training {
    pub(super) rows: Vec<usize>,
    pub(super) frequencies: Vec<f64>,
    pub(super) copies: Vec<u32>,
}
