//! Puts a factor's levels in the order that the user lists.

use std::sync::Arc;

use indexmap::IndexSet;

use super::names::{folded, tidy};
use super::{Column, Factor, Table};
use crate::spec::{Data, Step, Words};
use crate::{Error, Result};

/// The `factors` of a spec, on their way through the steps.
///
/// Each takes effect once its column has its last definition, so that later steps see its order.
/// Values outside its levels are refused only at the end, since a filter may remove them.
pub(super) struct Declarations<'a> {
    data: &'a Data,
    waiting: Vec<(&'a String, &'a Words)>,
    /// The folded names of the columns that are still to be derived, the next one last.
    to_derive: Vec<String>,
}

impl<'a> Declarations<'a> {
    pub(super) fn of(data: &'a Data) -> Self {
        let derived = data.steps.iter().filter_map(|step| match step {
            Step::Derive(columns) => Some(columns.keys()),
            _ => None,
        });
        Self {
            data,
            waiting: data.factors.iter().collect(),
            to_derive: derived.flatten().rev().map(|name| folded(name)).collect(),
        }
    }

    pub(super) fn derived_one(&mut self) {
        self.to_derive.pop();
    }

    pub(super) fn apply(&mut self, table: &mut Table) {
        self.waiting.retain(|(name, levels)| {
            let is_final = !self.to_derive.contains(&folded(name));
            let Some(position) = table.position(name).ok().filter(|_| is_final) else {
                return true;
            };
            let variable = &mut table.variables[position];
            let written = variable.as_written();
            variable.define_as_factor();
            variable.set(match levels.is_empty() {
                true => written.into(),
                false => declared(&written, levels).into(),
            });
            false
        });
    }

    pub(super) fn finish(mut self, table: &mut Table) -> Result<()> {
        self.apply(table);
        for (name, levels) in &self.data.factors {
            let under_key = |error: Error| error.about(name).about("factors");
            let position = table.position(name).map_err(under_key)?;
            if let Column::Factor(factor) = &table.variables[position].column
                && !levels.is_empty()
            {
                let n_listed = levels.len().min(factor.levels.len());
                if let Some((row, error)) = stray_level(name, factor, n_listed) {
                    return Err(under_key(table.blame(row, error)));
                }
                table.variables[position].column =
                    factor.with_levels(&Vec::from_iter(0..n_listed)).into();
            }
        }
        Ok(())
    }
}

/// The factor with these levels first, in this order. Its other levels follow them, so that no
/// value is lost: see [`stray_level`].
pub(super) fn declared(factor: &Factor, words: &[String]) -> Factor {
    let find = factor.finder();
    let words: Vec<String> = words.iter().map(|word| tidy(word).into()).collect();
    let mut codes = vec![Factor::MISSING; factor.levels.len()];
    let mut levels = IndexSet::new();
    let mut numbers = Vec::new();
    let number = |old: usize| factor.numbers.as_ref().map(|numbers| numbers[old]);
    // A level that is listed by its own text is never also claimed by its number.
    let listed: IndexSet<&String> = words.iter().collect();
    let is_free = |old: usize, word: &String| {
        factor.levels[old] == *word || !listed.contains(&factor.levels[old])
    };
    for word in &words {
        let old = find(word).filter(|&old| codes[old] == Factor::MISSING && is_free(old, word));
        // A code names a labelled level, which keeps its label.
        let labelled = old
            .map(|old| &factor.levels[old])
            .filter(|_| factor.declared);
        let (new, is_new) = levels.insert_full(labelled.unwrap_or(word).clone());
        if is_new {
            numbers.push(
                old.and_then(number)
                    .or_else(|| word.parse().ok().filter(|x: &f64| x.is_finite())),
            );
        }
        if let Some(old) = old {
            codes[old] = new as u32;
        }
    }
    for (old, code) in codes
        .iter_mut()
        .enumerate()
        .filter(|(_, code)| **code == Factor::MISSING)
    {
        let (new, is_new) = levels.insert_full(factor.levels[old].clone());
        *code = new as u32;
        if is_new {
            numbers.push(number(old));
        }
    }
    Factor {
        levels: Arc::new(levels.into_iter().collect()),
        codes: Arc::new(factor.spread(&codes, Factor::MISSING)),
        declared: true,
        numbers: numbers
            .into_iter()
            .collect::<Option<Vec<f64>>>()
            .map(Arc::new),
    }
}

/// The first row whose level is not among the first `n_listed`, and the refusal of it.
pub(super) fn stray_level(name: &str, factor: &Factor, n_listed: usize) -> Option<(usize, Error)> {
    let is_stray = |&code: &u32| code != Factor::MISSING && code as usize >= n_listed;
    let row = factor.codes.iter().position(is_stray)?;
    let level = factor.level(row)?;
    let error = Error::new(format!(
        "`{name}` has the value `{level}`, which is not among its levels"
    ))
    .help("add it to them, `filter` its rows out, or list it under `missing`");
    Some((row, error))
}
