//! Adds the columns of a second file, which has one row for each key.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::data::evaluate::crossed;
use crate::data::table::Variable;
use crate::data::{Column, Factor, Table};
use crate::spec::{Join, Unmatched};
use crate::{Error, Result};

/// Past the end of any table, so that selecting it gives missing values.
const NO_ROW: usize = usize::MAX;

/// Joins `other` to `table`, and describes what was done.
pub(in crate::data) fn join(table: &mut Table, other: &Table, keys: &Join) -> Result<String> {
    let partners = partners(table, other, keys).map_err(|error| error.about("on"))?;
    let n_unmatched = partners.iter().filter(|&&row| row == NO_ROW).count();
    let n_unused =
        other.n_rows + n_unmatched.min(1) - HashSet::<&usize>::from_iter(&partners).len();
    let is_key = |variable: &Variable| {
        keys.on
            .iter()
            .any(|key| other.resolve(key) == Ok(&variable.name))
    };
    for variable in other.variables.iter().filter(|variable| !is_key(variable)) {
        let joined = variable.select(&partners);
        match table.variables.iter().find(|old| old.name == joined.name) {
            None => table.variables.push(joined),
            Some(old) => require_agreement(table, old, &joined, &partners, keys)?,
        }
    }
    Arc::make_mut(&mut table.unread).extend(other.unread.iter().cloned());
    let mut description = format!("{} on {}", keys.path, keys.on.join(", "));
    if n_unmatched > 0 {
        let mut fate = "kept, with missing values";
        if keys.unmatched == Unmatched::Drop {
            let matched = (0..table.n_rows).filter(|&row| partners[row] != NO_ROW);
            (*table, fate) = (table.select(&Vec::from_iter(matched)), "dropped");
        }
        description += &format!("; rows with no match ({fate}): {n_unmatched}");
    }
    if n_unused > 0 {
        description += &format!("; rows of that file not used: {n_unused}");
    }
    Ok(description)
}

/// Each row's row in the other table.
fn partners(table: &Table, other: &Table, keys: &Join) -> Result<Vec<usize>> {
    // One code for each combination of keys, for the other table's rows and then this one's.
    let mut codes: Vec<u32> = Vec::new();
    for (position, key) in keys.on.iter().enumerate() {
        let theirs = other.variable(key).map_err(|error| {
            let help = error.details().help.clone().unwrap_or_default();
            Error::new(format!("`{}` has no single column `{key}`", keys.path)).help(help)
        })?;
        let shared = shared_codes(theirs, table.variable(key)?);
        codes = if position == 0 {
            shared
        } else {
            crossed(&codes, &shared)
        };
    }
    let (theirs, ours) = codes.split_at(other.n_rows);
    let mut row_of_key = HashMap::new();
    for (row, &code) in theirs
        .iter()
        .enumerate()
        .filter(|(_, code)| **code != Factor::MISSING)
    {
        if let Some(first) = row_of_key.insert(code, row) {
            let message = format!(
                "`{}` has more than one row where {}",
                keys.path,
                key_text(other, row, keys)
            );
            let error = Error::new(message)
                .help("a join would repeat rows: remove one, or add a column to `on`");
            return Err(other.blame(row, other.blame(first, error)));
        }
    }
    let partners: Vec<usize> = ours
        .iter()
        .map(|code| *row_of_key.get(code).unwrap_or(&NO_ROW))
        .collect();
    // A row with no key has nothing to look up, so it is kept with missing values.
    let mut unmatched =
        (0..ours.len()).filter(|&row| partners[row] == NO_ROW && ours[row] != Factor::MISSING);
    let none_match = partners.iter().all(|&row| row == NO_ROW);
    match unmatched.next() {
        Some(row) if none_match || keys.unmatched == Unmatched::Refuse => {
            let (path, key, count) = (
                &keys.path,
                key_text(table, row, keys),
                1 + unmatched.count(),
            );
            let error = Error::new(format!(
                "`{path}` has no row where {key} (rows with no match: {count})"
            ));
            Err(table.blame(
                row,
                error.help(match none_match {
                    true => "check that both files spell their keys alike",
                    false => {
                        "add the row, or say what to do with `unmatched: keep` or `unmatched: drop`"
                    }
                }),
            ))
        }
        _ => Ok(partners),
    }
}

/// Codes two key columns alike, one after the other.
///
/// Keys match by their text. Where one file holds numbers and no number has two spellings, they
/// match by value, so that `308.0` finds `308`, and a labelled code finds the bare one.
fn shared_codes(first: &Variable, second: &Variable) -> Vec<u32> {
    let factors = [first, second].map(Variable::as_written);
    let values = |factor: &Factor| {
        let bits: Vec<u64> = factor
            .numbers
            .as_ref()?
            .iter()
            .map(|x| (x + 0.0).to_bits())
            .collect();
        let is_exact = factor.numbers.as_ref()?.iter().all(|x| x.abs() < 1e15);
        (is_exact && HashSet::<&u64>::from_iter(&bits).len() == bits.len()).then_some(bits)
    };
    let has_numbers = [first, second]
        .iter()
        .any(|key| matches!(key.column, Column::Numeric(_)));
    match factors.each_ref().map(values) {
        [Some(a), Some(b)] if has_numbers => coded_alike(&factors, [&a, &b]),
        _ => coded_alike(&factors, factors.each_ref().map(|factor| &*factor.levels)),
    }
}

fn coded_alike<K: std::hash::Hash + Eq>(factors: &[Factor; 2], keys: [&Vec<K>; 2]) -> Vec<u32> {
    let mut known = indexmap::IndexSet::new();
    let mut codes = Vec::new();
    for (factor, keys) in factors.iter().zip(keys) {
        let by_level: Vec<u32> = keys
            .iter()
            .map(|key| known.insert_full(key).0 as u32)
            .collect();
        codes.extend(factor.spread(&by_level, Factor::MISSING));
    }
    codes
}

fn key_text(table: &Table, row: usize, keys: &Join) -> String {
    let part = |key: &String| {
        Some(format!(
            "`{key}` is `{}`",
            table.grouping(key).ok()?.level(row)?
        ))
    };
    Vec::from_iter(keys.on.iter().filter_map(part)).join(" and ")
}

/// A column in use that both files have must be the same in both, or its name means two things.
fn require_agreement(
    table: &Table,
    old: &Variable,
    new: &Variable,
    partners: &[usize],
    keys: &Join,
) -> Result<()> {
    let codes = shared_codes(old, new);
    let differs = |&row: &usize| partners[row] != NO_ROW && codes[row] != codes[table.n_rows + row];
    let Some(row) = (0..table.n_rows).find(differs) else {
        return Ok(());
    };
    let message = format!(
        "`{}` also has a column `{}`, with other values",
        keys.path, old.name
    );
    let error = Error::new(message).help("rename one of them in its file, or add it to `on`");
    Err(table.blame(row, error))
}
