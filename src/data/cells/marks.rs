//! What stands for a missing value.

use super::numbers::number;
use crate::data::names::{folded, tidy};
use crate::spec::{DecimalMark, MissingMarks};

/// The marks of one column.
#[derive(Debug, Clone, Default)]
pub(in crate::data) struct Marks {
    words: Vec<String>,
    /// So that `-999` also marks `-999.00`.
    numbers: Vec<f64>,
}

impl Marks {
    pub(in crate::data) fn of(column: &str, stated: &MissingMarks) -> Self {
        let own = stated
            .by_column
            .iter()
            .filter(|(name, _)| folded(name) == folded(column));
        let words = stated
            .everywhere
            .iter()
            .chain(own.flat_map(|(_, words)| words.iter()));
        let mut words: Vec<String> = words.map(|word| tidy(word).into()).collect();
        let mut numbers = Vec::from_iter(
            words
                .iter()
                .filter_map(|word| number(word, DecimalMark::Point)),
        );
        words.sort_unstable();
        numbers.sort_unstable_by(f64::total_cmp);
        Self { words, numbers }
    }

    pub(in crate::data) fn has_text(&self, text: &str) -> bool {
        matches!(text, "" | "NA" | ".") || self.lists(text)
    }

    /// Whether the spec itself lists this text.
    pub(in crate::data) fn lists(&self, text: &str) -> bool {
        self.words
            .binary_search_by(|word| word.as_str().cmp(text))
            .is_ok()
    }

    /// NaN for a marked value, and else the value, with -0 as 0.
    #[inline]
    pub(in crate::data) fn unless_marked(&self, value: f64) -> f64 {
        let is_marked = || {
            self.numbers
                .binary_search_by(|mark| mark.total_cmp(&(value + 0.0)))
                .is_ok()
        };
        if !self.numbers.is_empty() && is_marked() {
            f64::NAN
        } else {
            value + 0.0
        }
    }
}
