//! Numbers, with either decimal mark and with marks between the thousands.

use super::words::short_decimal;
use crate::spec::DecimalMark;

/// A decimal of at most 15 digits, with no exponent: nearly every cell of a clean file.
#[derive(Clone, Copy)]
pub(in crate::data) struct Plain {
    pub(in crate::data) value: f64,
    /// The digits after the point.
    pub(in crate::data) decimals: usize,
}

const POWERS_OF_TEN: [f64; 16] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
];

/// The digits and the power of ten are both exact, so one division rounds correctly.
#[inline]
pub(in crate::data) fn plain(text: &str, mark: DecimalMark) -> Option<Plain> {
    let mark = if mark == DecimalMark::Comma {
        b','
    } else {
        b'.'
    };
    let is_negative = text.as_bytes().first() == Some(&b'-');
    let digits = &text.as_bytes()[usize::from(is_negative)..];
    let (whole, decimals) = short_decimal(digits, mark).or_else(|| decimal(digits, mark))?;
    let value = (whole * (1 - 2 * i64::from(is_negative))) as f64 / POWERS_OF_TEN[decimals];
    Some(Plain { value, decimals })
}

/// A decimal's digits as a whole number, and how many follow its point.
#[inline]
fn decimal(digits: &[u8], mark: u8) -> Option<(i64, usize)> {
    if digits.is_empty() || digits.len() > 15 {
        return None;
    }
    let (mut whole, mut decimals) = (0, 0);
    for (position, &byte) in digits.iter().enumerate() {
        if byte.is_ascii_digit() {
            whole = whole * 10 + i64::from(byte - b'0');
        } else if byte == mark && decimals == 0 && position + 1 < digits.len() {
            decimals = digits.len() - position - 1;
        } else {
            return None;
        }
    }
    Some((whole, decimals))
}

/// The finite number that a cell holds, if this is its decimal mark.
pub(in crate::data) fn number(text: &str, mark: DecimalMark) -> Option<f64> {
    let (decimal, other) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    let finite = |text: &str| text.parse::<f64>().ok().filter(|value| value.is_finite());
    if !text.contains(other)
        && let Some(value) = finite(text)
    {
        return Some(value);
    }
    let (sign, unsigned) = match text.strip_prefix(['-', '−', '–']) {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, fraction) = unsigned
        .split_once(decimal)
        .map_or((unsigned, None), |(a, b)| (a, Some(b)));
    let mut digits = String::with_capacity(text.len());
    match whole
        .chars()
        .find(|&c| c == other || matches!(c, ' ' | '\u{2009}' | '\'' | '’'))
    {
        Some(separator) => {
            for (position, group) in whole.split(separator).enumerate() {
                let fits = match position {
                    0 => (1..=3).contains(&group.len()) && !group.starts_with('0'),
                    _ => group.len() == 3,
                };
                if !fits || !group.bytes().all(|byte| byte.is_ascii_digit()) {
                    return None;
                }
                digits += group;
            }
        }
        None => digits += whole,
    }
    if let Some(fraction) = fraction {
        digits.extend([".", fraction]);
    }
    finite(&digits).map(|value| sign * value)
}

/// What some cells say about their decimal mark.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::data) struct Evidence {
    /// The cells that are numbers only with a decimal point.
    pub(super) points: usize,
    /// The cells that are numbers only with a decimal comma.
    pub(super) commas: usize,
}

impl Evidence {
    /// Counts a cell, and says whether it is one such as `1,234`, which is two different numbers.
    pub(in crate::data) fn weigh(&mut self, text: &str) -> bool {
        if !text.contains(['.', ',']) {
            return false;
        }
        match (
            number(text, DecimalMark::Point),
            number(text, DecimalMark::Comma),
        ) {
            (Some(_), None) => self.points += 1,
            (None, Some(_)) => self.commas += 1,
            (first, second) => return first != second,
        }
        false
    }

    /// The mark, if every cell that shows one shows the same.
    pub(in crate::data) fn unanimous(self) -> Option<DecimalMark> {
        match (self.points, self.commas) {
            (1.., 0) => Some(DecimalMark::Point),
            (0, 1..) => Some(DecimalMark::Comma),
            _ => None,
        }
    }
}

/// Whether a cell is a number with something around it, such as `12%`, `$5` or `(1.5)`.
/// One that starts with a letter is a name, such as `S01`.
pub(super) fn is_decorated(text: &str) -> bool {
    let start = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let digits = start.trim_end_matches(|c: char| !c.is_ascii_digit());
    number(digits, DecimalMark::Point)
        .or(number(digits, DecimalMark::Comma))
        .is_some()
}
