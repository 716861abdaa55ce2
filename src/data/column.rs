//! The four kinds of column.

use std::sync::Arc;

use super::Factor;
use super::factor::gather;

/// One value a row. Copies share their values.
#[derive(Debug, Clone)]
pub enum Column {
    /// Finite numbers, with NaN for a missing one.
    Numeric(Arc<Vec<f64>>),
    /// True or false. As a factor its levels are `FALSE` and `TRUE`.
    Logical(Arc<Vec<Option<bool>>>),
    /// Categories.
    Factor(Factor),
    /// Days since 1 January 1970, as in R, with NaN for a missing date.
    Date(Arc<Vec<f64>>),
}

impl Column {
    /// The number of rows.
    pub fn len(&self) -> usize {
        match self {
            Self::Numeric(values) | Self::Date(values) => values.len(),
            Self::Logical(values) => values.len(),
            Self::Factor(factor) => factor.codes.len(),
        }
    }

    /// Whether it has no rows.
    #[cfg(feature = "internals")]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether this row has no value.
    #[inline]
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numeric(values) | Self::Date(values) => values[row].is_nan(),
            Self::Logical(values) => values[row].is_none(),
            Self::Factor(factor) => factor.codes[row] == Factor::MISSING,
        }
    }

    /// The number of rows that have no value.
    pub fn n_missing(&self) -> usize {
        match self {
            Self::Numeric(values) | Self::Date(values) => {
                values.iter().filter(|value| value.is_nan()).count()
            }
            _ => (0..self.len()).filter(|&row| self.is_missing(row)).count(),
        }
    }

    /// What it holds, for a message: "`x` holds numbers".
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Numeric(_) => "numbers",
            Self::Logical(_) => "true or false",
            Self::Factor(_) => "categories",
            Self::Date(_) => "dates",
        }
    }

    /// The values for arithmetic: true is 1, a date is its day, and a level is the number that
    /// it stands for. None for a factor whose levels stand for no numbers.
    pub fn numbers(&self) -> Option<Arc<Vec<f64>>> {
        match self {
            Self::Numeric(values) | Self::Date(values) => Some(values.clone()),
            Self::Logical(values) => {
                let number = |value: &Option<bool>| value.map_or(f64::NAN, f64::from);
                Some(Arc::new(values.iter().map(number).collect()))
            }
            Self::Factor(factor) => {
                let numbers = factor.numbers.as_ref()?;
                Some(Arc::new(factor.spread(numbers, f64::NAN)))
            }
        }
    }

    /// The values as categories, as R's `factor()` makes them.
    pub fn to_factor(&self) -> Factor {
        match self {
            Self::Numeric(values) => Factor::of_numbers(values, number_text),
            Self::Date(days) => Factor::of_numbers(days, date_text),
            Self::Factor(factor) => factor.clone(),
            Self::Logical(values) => {
                let code = |value: &Option<bool>| value.map_or(Factor::MISSING, u32::from);
                let levels = vec!["FALSE".into(), "TRUE".into()];
                Factor {
                    numbers: Some(Arc::new(vec![0.0, 1.0])),
                    ..Factor::new(levels, values.iter().map(code).collect())
                }
            }
        }
    }

    /// A row's value as text, which is also its level in [`Column::to_factor`].
    pub fn text(&self, row: usize) -> Option<String> {
        match self {
            _ if self.is_missing(row) => None,
            Self::Numeric(values) => Some(number_text(values[row])),
            Self::Date(days) => Some(date_text(days[row])),
            Self::Logical(values) => values[row].map(|value| value.to_string().to_uppercase()),
            Self::Factor(factor) => factor.level(row).map(String::from),
        }
    }

    /// These rows, in this order. A row past the end gives a missing value.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numeric(values) => Self::Numeric(gather(values, rows, f64::NAN)),
            Self::Date(days) => Self::Date(gather(days, rows, f64::NAN)),
            Self::Logical(values) => Self::Logical(gather(values, rows, None)),
            Self::Factor(factor) => Self::Factor(factor.select(rows)),
        }
    }
}

/// A number as a level: whole numbers in full, and others to R's 15 significant digits.
pub fn number_text(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e18 {
        return (value as i64).to_string();
    }
    let rounded: f64 = format!("{value:.14e}").parse().unwrap_or(value);
    if (1e-7..1e18).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

pub(super) const SECONDS_A_DAY: f64 = 86_400.0;

/// The date and time of a count of days, if it is within the calendar.
pub(super) fn civil(days: f64) -> Option<jiff::civil::DateTime> {
    let seconds = Some((days * SECONDS_A_DAY).round()).filter(|seconds| seconds.is_finite())?;
    let instant = jiff::Timestamp::from_second(seconds as i64).ok()?;
    Some(jiff::tz::Offset::UTC.to_datetime(instant))
}

/// A count of days as `2020-03-04`, with the time of day if it has one.
pub fn date_text(days: f64) -> String {
    match civil(days) {
        Some(moment) if days.fract() == 0.0 => moment.date().to_string(),
        Some(moment) => format!("{} {}", moment.date(), moment.time()),
        None => number_text(days),
    }
}

impl PartialEq for Column {
    /// Missing values are equal to each other.
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Numeric(a), Self::Numeric(b)) | (Self::Date(a), Self::Date(b)) => {
                let same = |(a, b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan());
                a.len() == b.len() && a.iter().zip(b.iter()).all(same)
            }
            (Self::Logical(a), Self::Logical(b)) => a == b,
            (Self::Factor(a), Self::Factor(b)) => a == b,
            _ => false,
        }
    }
}

impl From<Vec<f64>> for Column {
    fn from(values: Vec<f64>) -> Self {
        Self::Numeric(Arc::new(values))
    }
}

impl From<Vec<Option<bool>>> for Column {
    fn from(values: Vec<Option<bool>>) -> Self {
        Self::Logical(Arc::new(values))
    }
}

impl From<Factor> for Column {
    fn from(factor: Factor) -> Self {
        Self::Factor(factor)
    }
}
