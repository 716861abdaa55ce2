//! Categories: a list of levels, and each row's position in it.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;

use super::names::alphabetical_key;
use crate::numeric::parallel;

/// A column of categories. A level may have no rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Factor {
    /// Distinct, with the reference first.
    pub levels: Arc<Vec<String>>,
    /// Each row's index into the levels, or [`Factor::MISSING`].
    pub codes: Arc<Vec<u32>>,
    /// Whether someone chose the order, in the spec or with a file's value labels.
    pub declared: bool,
    /// The number that each level stands for: its code in a labelled file, or its own value.
    pub numbers: Option<Arc<Vec<f64>>>,
}

impl Factor {
    /// The code of a row that has no level.
    pub const MISSING: u32 = u32::MAX;

    /// A factor whose order is not declared.
    pub fn new(levels: Vec<String>, codes: Vec<u32>) -> Self {
        Self {
            levels: Arc::new(levels),
            codes: Arc::new(codes),
            ..Self::default()
        }
    }

    /// The factor of these values, with its levels in alphabetical order.
    pub fn of_texts<'a>(values: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let mut levels = IndexSet::new();
        let mut code = |text| levels.insert_full(text).0 as u32;
        let codes = values.into_iter();
        let codes = codes
            .map(|value| value.map_or(Self::MISSING, &mut code))
            .collect();
        Self::new(levels.into_iter().map(String::from).collect(), codes).alphabetical()
    }

    /// The factor of these numbers in rising order. Those that `name` spells alike are one level.
    pub(super) fn of_numbers(values: &[f64], name: impl Fn(f64) -> String) -> Self {
        let (mut distinct, mut codes) = dense_codes(values).unwrap_or_else(|| sparse_codes(values));
        let mut levels: Vec<String> = distinct.iter().map(|&value| name(value)).collect();
        if levels.windows(2).any(|pair| pair[0] == pair[1]) {
            let mut merged = vec![0];
            for pair in levels.windows(2) {
                merged.push(merged[merged.len() - 1] + u32::from(pair[0] != pair[1]));
            }
            let mut firsts = (0..).map(|at| at == 0 || merged[at] != merged[at - 1]);
            distinct.retain(|_| firsts.next() == Some(true));
            levels.dedup();
            codes = Self::new(Vec::new(), codes).spread(&merged, Self::MISSING);
        }
        Self {
            numbers: Some(Arc::new(distinct)),
            ..Self::new(levels, codes)
        }
    }

    /// A row's level.
    pub fn level(&self, row: usize) -> Option<&str> {
        self.levels
            .get(self.codes[row] as usize)
            .map(String::as_str)
    }

    /// The number of rows at each level.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.levels.len()];
        for &code in self.codes.iter() {
            if let Some(count) = counts.get_mut(code as usize) {
                *count += 1;
            }
        }
        counts
    }

    /// Each row's entry in a list that has one for each level.
    pub fn spread<T: Copy + Default + Send + Sync>(&self, by_level: &[T], missing: T) -> Vec<T> {
        let value = |row: usize| by_level.get(self.codes[row] as usize).copied();
        parallel::collect(self.codes.len(), |row| value(row).unwrap_or(missing))
    }

    /// These rows, with all the levels. A row past the end gives a missing value.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            codes: gather(&self.codes, rows, Self::MISSING),
            ..self.clone()
        }
    }

    /// The same rows with only these levels, in this order. Other levels become missing.
    #[must_use]
    pub fn with_levels(&self, order: &[usize]) -> Self {
        if order.iter().copied().eq(0..self.levels.len()) {
            return self.clone();
        }
        let mut new_codes = vec![Self::MISSING; self.levels.len()];
        for (new, &old) in order.iter().enumerate() {
            new_codes[old] = new as u32;
        }
        Self {
            levels: Arc::new(order.iter().map(|&old| self.levels[old].clone()).collect()),
            codes: Arc::new(self.spread(&new_codes, Self::MISSING)),
            declared: self.declared,
            numbers: self
                .numbers
                .as_ref()
                .map(|all| gather(all, order, f64::NAN)),
        }
    }

    /// The same rows, without the levels that none of them has.
    #[must_use]
    pub fn without_unused(&self) -> Self {
        let counts = self.counts();
        let used: Vec<usize> = (0..counts.len()).filter(|&at| counts[at] > 0).collect();
        self.with_levels(&used)
    }

    pub(super) fn alphabetical(&self) -> Self {
        let mut order: Vec<usize> = (0..self.levels.len()).collect();
        order.sort_by_cached_key(|&at| alphabetical_key(&self.levels[at]));
        self.with_levels(&order)
    }

    /// Gives each level the number that it stands for, and sorts the levels by it.
    pub(super) fn in_order_of(mut self, numbers: Vec<f64>) -> Self {
        let mut order: Vec<usize> = (0..self.levels.len()).collect();
        let by_text = |a: usize, b: usize| self.levels[a].cmp(&self.levels[b]);
        order.sort_unstable_by(|&a, &b| {
            numbers[a]
                .total_cmp(&numbers[b])
                .then_with(|| by_text(a, b))
        });
        self.numbers = Some(Arc::new(numbers));
        self.with_levels(&order)
    }

    /// Gives each level a new name, or none. Levels that get the same name become one.
    pub(super) fn renamed(&self, names: impl IntoIterator<Item = Option<String>>) -> Self {
        let mut levels = IndexSet::new();
        let mut code = |name| levels.insert_full(name).0 as u32;
        let names = names.into_iter();
        let codes: Vec<u32> = names
            .map(|name| name.map_or(Self::MISSING, &mut code))
            .collect();
        Self {
            declared: self.declared,
            ..Self::new(
                levels.into_iter().collect(),
                self.spread(&codes, Self::MISSING),
            )
        }
    }

    /// The index of the level that has a code, where some label looks like a number that is not its code.
    pub(super) fn code_finder(&self) -> Option<impl Fn(f64) -> Option<usize>> {
        let codes = self.numbers.as_ref().filter(|_| self.declared)?;
        let misleads =
            |(label, code): (&String, &f64)| label.parse().is_ok_and(|seen: f64| seen != *code);
        if !self.levels.iter().zip(codes.iter()).any(misleads) {
            return None;
        }
        let by_code: HashMap<u64, usize> = codes.iter().map(|x| x.to_bits()).zip(0..).collect();
        Some(move |code: f64| by_code.get(&(code + 0.0).to_bits()).copied())
    }

    /// The index of the level that a user means by `word`: its text, or else its number.
    pub(super) fn finder(&self) -> impl Fn(&str) -> Option<usize> {
        let by_text: HashMap<&str, usize> =
            self.levels.iter().map(String::as_str).zip(0..).collect();
        let numbers = self.numbers.iter().flat_map(|numbers| numbers.iter());
        let by_number: HashMap<u64, usize> = numbers.map(|x| x.to_bits()).zip(0..).collect();
        move |word| {
            let word = super::names::tidy(word);
            let number = match &*word {
                "true" | "True" => Some(1.0),
                "false" | "False" => Some(0.0),
                _ => word.parse::<f64>().ok(),
            };
            let found = by_text
                .get(&*word)
                .or_else(|| by_number.get(&number?.to_bits()));
            found.copied()
        }
    }
}

/// Codes whole numbers that lie close together, as ids do, with no sorting or hashing.
fn dense_codes(values: &[f64]) -> Option<(Vec<f64>, Vec<u32>)> {
    let widen = |(low, high): (i32, i32), &value: &f64| match value as i32 {
        whole if f64::from(whole) == value => Some((low.min(whole), high.max(whole))),
        _ => value.is_nan().then_some((low, high)),
    };
    let none = (i32::MAX, i32::MIN);
    let ranges = parallel::map(values.chunks(parallel::ROWS_PER_TASK), |values| {
        values.iter().try_fold(none, widen)
    });
    let join = |(low, high): (i32, i32), range: Option<(i32, i32)>| {
        Some((low.min(range?.0), high.max(range?.1)))
    };
    let (low, high) = ranges.into_iter().try_fold(none, join)?;
    let width = usize::try_from(high.checked_sub(low)?).ok()? + 1;
    if width > 4 * values.len() + 1000 {
        return None;
    }
    let slot = |value: &f64| match value.is_nan() {
        true => Factor::MISSING,
        false => (*value as i32 - low) as u32,
    };
    let mut codes = parallel::collect(values.len(), |row| slot(&values[row]));
    let mut code_of_slot = vec![Factor::MISSING; width];
    for &slot in &codes {
        if let Some(code) = code_of_slot.get_mut(slot as usize) {
            *code = 0;
        }
    }
    let mut distinct = Vec::new();
    for (slot, code) in code_of_slot.iter_mut().enumerate() {
        if *code == 0 {
            *code = distinct.len() as u32;
            distinct.push(f64::from(low) + slot as f64);
        }
    }
    for code in &mut codes {
        *code = code_of_slot
            .get(*code as usize)
            .copied()
            .unwrap_or(Factor::MISSING);
    }
    Some((distinct, codes))
}

fn sparse_codes(values: &[f64]) -> (Vec<f64>, Vec<u32>) {
    // Adding zero turns -0 into 0.
    let present = values.iter().filter(|value| !value.is_nan());
    let mut distinct: Vec<f64> = present.map(|value| value + 0.0).collect();
    distinct.dedup();
    distinct.sort_unstable_by(f64::total_cmp);
    distinct.dedup();
    distinct.shrink_to_fit();
    let code = |value: &f64| match value.is_nan() {
        true => Factor::MISSING,
        false => distinct.partition_point(|level| level < value) as u32,
    };
    let codes = values.iter().map(code).collect();
    (distinct, codes)
}

pub(super) fn gather<T: Copy>(values: &[T], rows: &[usize], missing: T) -> Arc<Vec<T>> {
    let value = |&row: &usize| values.get(row).copied().unwrap_or(missing);
    Arc::new(rows.iter().map(value).collect())
}
