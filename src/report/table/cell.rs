//! What a cell holds. Numbers stay unrounded until a writer shows them.

use crate::report::number::{self, Style};

/// The content of a cell. Each constructor of a number takes an `f64` or an `Option<f64>`, and
/// gives an empty cell for `None` and NaN.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Cell {
    /// Nothing.
    #[default]
    Empty,
    /// Plain text.
    Text(String),
    /// A formula or a key, in a fixed-width face.
    Code(String),
    /// A number.
    Number(Number),
    /// The two ends of an interval.
    Interval(Number, Number),
}

/// A number, and how to show it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number {
    /// Unrounded.
    pub value: f64,
    /// How it is rounded.
    pub precision: Precision,
    /// The p-value that decides its stars.
    pub p_value: Option<f64>,
    /// Whether it stands in parentheses, as a standard error under its estimate does.
    pub in_parentheses: bool,
    /// Whether it is an amount that cannot pass 1, such as a predicted probability.
    pub is_bounded: bool,
}

/// How a number is rounded.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Precision {
    /// The style's decimals, or enough to show two digits of this yardstick.
    Beside(f64),
    /// This many decimals.
    Decimals(usize),
    /// A whole number.
    Count,
    /// A correlation, a probability or a share.
    Proportion,
    /// A share as a percentage, to one decimal.
    Percent,
    /// A p-value.
    PValue,
}

impl Cell {
    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// A formula or a key.
    pub fn code(text: impl Into<String>) -> Self {
        Self::Code(text.into())
    }

    /// An amount: two decimals, or more if it is small.
    pub fn number(value: impl Into<Option<f64>>) -> Self {
        let value = value.into();
        Self::rounded(value, Precision::Beside(value.unwrap_or(0.0)))
    }

    /// A number with this many decimals.
    pub fn fixed(value: impl Into<Option<f64>>, decimals: usize) -> Self {
        Self::rounded(value.into(), Precision::Decimals(decimals))
    }

    /// A count.
    pub fn count(count: impl Into<Option<usize>>) -> Self {
        Self::rounded(count.into().map(|n| n as f64), Precision::Count)
    }

    /// A correlation, a probability or a share.
    pub fn proportion(value: impl Into<Option<f64>>) -> Self {
        Self::rounded(value.into(), Precision::Proportion)
    }

    /// A share, shown as a percentage.
    pub fn percent(share: impl Into<Option<f64>>) -> Self {
        Self::rounded(share.into(), Precision::Percent)
    }

    /// A p-value.
    pub fn p_value(p: impl Into<Option<f64>>) -> Self {
        Self::rounded(p.into(), Precision::PValue)
    }

    /// An interval, whose ends get the decimals that tell them apart.
    pub fn interval(low: impl Into<Option<f64>>, high: impl Into<Option<f64>>) -> Self {
        match (Self::number(low), Self::number(high)) {
            (Self::Number(low), Self::Number(high)) => {
                Self::Interval(low, high).beside((high.value - low.value) / 4.0)
            }
            _ => Self::Empty,
        }
    }

    /// Rounds to show two digits of `yardstick`, so that an estimate matches its standard error.
    #[must_use]
    pub fn beside(self, yardstick: impl Into<Option<f64>>) -> Self {
        match yardstick.into().filter(|y| y.is_finite() && *y != 0.0) {
            Some(yardstick) => self.with_precision(Precision::Beside(yardstick)),
            None => self,
        }
    }

    /// Rounds in this way.
    #[must_use]
    pub fn with_precision(self, precision: Precision) -> Self {
        self.changed(|number| number.precision = precision)
    }

    /// Adds the stars that this p-value earns.
    #[must_use]
    pub fn starred(self, p_value: impl Into<Option<f64>>) -> Self {
        let p_value = p_value.into();
        self.changed(|number| number.p_value = p_value)
    }

    /// Puts the number in parentheses.
    #[must_use]
    pub fn in_parentheses(self) -> Self {
        self.changed(|number| number.in_parentheses = true)
    }

    /// Says that the amount cannot pass 1.
    #[must_use]
    pub fn bounded(self) -> Self {
        self.changed(|number| number.is_bounded = true)
    }

    /// The cell as it reads, without its stars.
    pub fn show(&self, style: &Style) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) | Self::Code(text) => text.clone(),
            Self::Number(number) if number.in_parentheses => format!("({})", number.show(style)),
            Self::Number(number) => number.show(style),
            Self::Interval(first, last) => {
                let (low, high) = (first.show(style), last.show(style));
                match (style.intervals_with_to, first.in_parentheses) {
                    (true, true) => format!("({low} to {high})"),
                    (true, false) => format!("{low} to {high}"),
                    (false, _) => format!("[{low}, {high}]"),
                }
            }
        }
    }

    fn rounded(value: Option<f64>, precision: Precision) -> Self {
        match value.filter(|value| !value.is_nan()) {
            Some(value) => Self::Number(Number {
                value,
                precision,
                p_value: None,
                in_parentheses: false,
                is_bounded: false,
            }),
            None => Self::Empty,
        }
    }

    pub(super) fn changed(mut self, change: impl Fn(&mut Number)) -> Self {
        match &mut self {
            Self::Number(number) => change(number),
            Self::Interval(low, high) => [low, high].into_iter().for_each(change),
            _ => {}
        }
        self
    }
}

impl Number {
    pub(super) fn show(&self, style: &Style) -> String {
        let text = number::with_thousands(match self.precision {
            Precision::Beside(yardstick) => style.amount_beside(self.value, yardstick),
            Precision::Decimals(decimals) => number::fixed(self.value, decimals),
            Precision::Count => number::count(self.value as usize),
            Precision::Proportion => style.proportion(self.value),
            Precision::Percent => number::fixed(100.0 * self.value, 1) + "%",
            Precision::PValue => style.p_value(self.value),
        });
        if self.is_bounded {
            style.bounded(text)
        } else {
            text
        }
    }
}
