//! What stands for a missing value.

use super::dates::iso_date;
use super::numbers::number;
use crate::data::names::{folded, tidy};
use crate::spec::{DecimalMark, MissingMarks};

/// The marks of one column.
#[derive(Debug, Clone, Default)]
pub(in crate::data) struct Marks {
    words: Vec<String>,
    /// So that `-999` also marks `-999.00`.
    numbers: Vec<f64>,
    /// So that `1900-01-01` also marks that date in another spelling, or in none.
    days: Vec<f64>,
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
        let mut days = Vec::from_iter(words.iter().filter_map(|word| iso_date(word)));
        days.sort_unstable_by(f64::total_cmp);
        Self {
            words,
            numbers,
            days,
        }
    }

    pub(in crate::data) fn with_numbers(&self, more: impl Iterator<Item = f64>) -> Self {
        let mut marks = self.clone();
        marks.numbers.extend(more);
        marks.numbers.sort_unstable_by(f64::total_cmp);
        marks
    }

    pub(in crate::data) fn has_day(&self, day: f64) -> bool {
        self.days
            .binary_search_by(|mark| mark.total_cmp(&day))
            .is_ok()
    }

    /// Whether the spec lists this value label. A number there is a code, and not a label.
    pub(in crate::data) fn lists_label(&self, label: &str) -> bool {
        self.lists(&tidy(label)) && label.trim().parse::<f64>().is_err()
    }

    pub(in crate::data) fn has_text(&self, text: &str) -> bool {
        matches!(text, "" | "NA" | ".") || is_error_value(text) || self.lists(text)
    }

    /// Whether the spec itself lists this text.
    fn lists(&self, text: &str) -> bool {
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

/// Whether a cell is a spreadsheet's error value, such as `#DIV/0!`, `#NAME?` or `Err:502`. They
/// are saved in the user's language, but all have that shape except the forms of `#N/A`.
fn is_error_value(text: &str) -> bool {
    const UNPUNCTUATED: [&str; 13] = [
        "N/A",
        "NV",
        "N/D",
        "N/B",
        "I/T",
        "SAKNAS",
        "PUUTTUU",
        "HIÁNYZIK",
        "NENÍ_K_DISPOZICI",
        "YOK",
        "Н/Д",
        "Δ/Υ",
        "GETTING_DATA",
    ];
    if let Some(code) = text.strip_prefix("Err:") {
        return code.len() == 3 && code.parse::<u16>().is_ok();
    }
    text.strip_prefix('#').is_some_and(|name| {
        let is_in_capitals =
            name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
        UNPUNCTUATED.contains(&name) || (is_in_capitals && name.ends_with(['!', '?']))
    })
}
