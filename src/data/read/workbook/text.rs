//! Writes a sheet as delimited text: one line a row, with tabs between the columns that hold anything.

use std::fmt::Write;

use calamine::Data;
use jiff::{Span, SpanTotal, Unit};

use super::sheet::{Cell, Sheet};
use crate::Result;
use crate::data::column::SECONDS_A_DAY;
use crate::data::read::Request;
use crate::data::read::bytes::too_large;
use crate::data::{MAX_UNPACKED_BYTES, number_text};
use crate::spec::DecimalMark;

/// The text of a formula that has no value.
pub(super) const UNSAVED: &str = "(a formula with no value)";

pub(super) fn of_sheet(request: &Request<'_>, sheet: &Sheet) -> Result<String> {
    let (mut text, mut next_row) = (String::new(), 0);
    for row in sheet.rows() {
        let number = row[0].0.0;
        text.extend(std::iter::repeat_n('\n', (number - next_row) as usize));
        let mut row = row.iter().peekable();
        for column in &sheet.columns {
            if let Some((_, cell)) = row.next_if(|((_, at), _)| at == column) {
                text += &of_cell(cell, request.keys.decimal);
            }
            text.push('\t');
        }
        text.pop();
        text.push('\n');
        next_row = number + 1;
        if text.len() as u64 > MAX_UNPACKED_BYTES {
            return Err(too_large(
                &request.path,
                MAX_UNPACKED_BYTES,
                "when unpacked",
            ));
        }
    }
    Ok(text)
}

fn of_cell(cell: &Cell, decimal: Option<DecimalMark>) -> String {
    let number = |value: f64| {
        let text = if value.fract() == 0.0 && value.abs() < 1e18 {
            number_text(value)
        } else {
            format!("{value:?}")
        };
        if decimal == Some(DecimalMark::Comma) {
            text.replace('.', ",")
        } else {
            text
        }
    };
    let value = match cell {
        Cell::Value(value) => value,
        Cell::Unsaved => return UNSAVED.into(),
        Cell::Text(text) => {
            let line = text.replace("\r\n", " ").replace(['\n', '\r'], " ");
            return format!("\"{}\"", line.replace('"', "\"\""));
        }
    };
    match value {
        Data::Float(value) => number(*value),
        // A duration, or a time of day, is its length in days.
        Data::DateTime(value) if value.is_duration() || value.as_f64() < 1.0 => {
            number(value.as_f64())
        }
        Data::DurationIso(text) => days(text).map_or_else(|| text.clone(), number),
        Data::DateTime(value) => {
            let (year, month, day, hour, minute, second, milli) = value.to_ymd_hms_milli();
            let mut text = format!("{year:04}-{month:02}-{day:02}");
            if value.as_f64().fract() != 0.0 {
                let _ = write!(text, " {hour:02}:{minute:02}:{second:02}.{milli:03}");
            }
            text
        }
        Data::Bool(value) => value.to_string().to_uppercase(),
        // OpenDocument spells an error in the user's language.
        Data::Error(_) => "NA".into(),
        other => other.to_string(),
    }
}

/// The length of a duration such as `PT25H30M00S`.
fn days(text: &str) -> Option<f64> {
    let in_seconds = SpanTotal::from(Unit::Second).days_are_24_hours();
    Some(text.parse::<Span>().ok()?.total(in_seconds).ok()? / SECONDS_A_DAY)
}
