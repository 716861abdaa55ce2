//! Puts a factor's levels in the order that the user lists.

use std::sync::Arc;

use indexmap::IndexSet;

use super::Factor;
use super::names::tidy;
use crate::Error;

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
