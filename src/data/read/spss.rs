//! Reads SPSS `.sav` and `.zsav` files.

use std::io::Cursor;

use ambers::{MissingSpec, SpssMetadata, Value};
use arrow::array::{Array, AsArray};
use arrow::datatypes::{
    DataType, Date32Type, DurationMicrosecondType, Float64Type, TimestampMicrosecondType,
};

use super::Request;
use super::bytes::too_large;
use super::coded::{self, Coded, Values};
use crate::Result;
use crate::data::cells::Texts;
use crate::data::column::SECONDS_A_DAY;
use crate::data::names::tidy;
use crate::data::{MAX_UNPACKED_BYTES, Table, check_rows, number_text};

/// Small, since a batch holds every column of its rows before the wanted ones are picked.
const BATCH_ROWS: usize = 512;
/// SPSS counts seconds from 14 October 1582.
const DAYS_BEFORE_1970: f64 = 141_428.0;

/// The bytes that a `.zsav` file says its blocks take. The library makes room for them unchecked.
fn stated_block_bytes(bytes: &[u8]) -> Option<u64> {
    let big_endian = bytes
        .starts_with(b"$FL3")
        .then(|| bytes.get(64) == Some(&0))?;
    let number = |digits: &[u8]| {
        let add = |sum: u64, digit: &u8| sum << 8 | u64::from(*digit);
        if big_endian {
            digits.iter().fold(0, add)
        } else {
            digits.iter().rev().fold(0, add)
        }
    };
    // The dictionary ends with the numbers 999 and 0. The place of the list of blocks follows.
    let end = bytes
        .windows(24)
        .find(|end| number(&end[..4]) == 999 && number(&end[4..8]) == 0)?;
    let list = bytes
        .get(usize::try_from(number(&end[16..])).ok()?..)?
        .get(24..)?;
    let size = |block: &[u8]| number(&block[16..20]).max(number(&block[20..]));
    Some(list.chunks_exact(24).map(size).sum())
}

pub(super) fn read(request: &Request<'_>, bytes: &[u8]) -> Result<Table> {
    if stated_block_bytes(bytes).is_some_and(|stated| stated > MAX_UNPACKED_BYTES) {
        return Err(too_large(
            &request.path,
            MAX_UNPACKED_BYTES,
            "when unpacked",
        ));
    }
    let damaged = |cause| request.damaged(cause);
    let mut scanner =
        ambers::scan_sav_from_reader(Cursor::new(bytes), BATCH_ROWS).map_err(damaged)?;
    let about = scanner.metadata().clone();
    let headers = &about.variable_names;
    let mut wanted: Vec<&str> = headers
        .iter()
        .map(String::as_str)
        .filter(|name| request.needs.wants(name))
        .collect();
    if wanted.is_empty() {
        // Some column must be read, to count the rows.
        wanted.extend(headers.first().map(String::as_str));
    }
    scanner.select(&wanted).map_err(damaged)?;
    let schema = scanner.schema();
    let mut columns: Vec<Coded> = schema
        .fields()
        .iter()
        .map(|field| column(field.name(), field.data_type(), &about))
        .collect();
    // Unpacked, each eight bytes of a row still take at least one.
    let row_bytes: usize = about
        .variable_storage_widths
        .values()
        .map(|width| width.div_ceil(8).max(1))
        .sum();
    while let Some(batch) = scanner.next_batch().map_err(damaged)? {
        check_rows(scanner.rows_read())?;
        if (scanner.rows_read() * row_bytes) as u64 > MAX_UNPACKED_BYTES.max(bytes.len() as u64) {
            return Err(too_large(
                &request.path,
                MAX_UNPACKED_BYTES,
                "when unpacked",
            ));
        }
        for (column, array) in columns.iter_mut().zip(batch.columns()) {
            let missing = about.variable_missing_values.get(&column.name);
            extend(
                &mut column.values,
                array,
                missing.map_or(&[], Vec::as_slice),
            );
        }
    }
    let n_rows = scanner.rows_read();
    if let Some(stated) = about.number_rows.filter(|&stated| stated > n_rows as i64) {
        return Err(request.damaged(format!("it should have {stated} cases, and has {n_rows}")));
    }
    coded::table(request, headers.clone(), columns, n_rows)
}

fn column(name: &str, kind: &DataType, about: &SpssMetadata) -> Coded {
    let code = |value: &Value| match value {
        Value::Numeric(number) => number_text(*number),
        Value::String(text) => tidy(text).into(),
    };
    let labels = about.value_labels(name).into_iter().flatten();
    Coded {
        name: name.into(),
        label: about.label(name).unwrap_or("").into(),
        values: match kind {
            DataType::Utf8View => Values::Texts(Texts::default()),
            DataType::Date32 | DataType::Timestamp(..) => Values::Days(Vec::new()),
            _ => Values::Numbers(Vec::new()),
        },
        value_labels: labels
            .map(|(value, label)| (code(value), label.clone()))
            .collect(),
    }
}

/// Adds a batch of values. The library leaves user-missing codes in place.
fn extend(values: &mut Values, array: &dyn Array, missing: &[MissingSpec]) {
    let is_missing = |value: f64| {
        missing.iter().any(|code| match *code {
            MissingSpec::Value(code) => value == code,
            MissingSpec::Range { lo, hi } => (lo..=hi).contains(&value),
            MissingSpec::StringValue(_) => false,
        })
    };
    let seconds = |microseconds: i64| microseconds as f64 / 1e6;
    let number = |row: usize| match array.data_type() {
        _ if array.is_null(row) => f64::NAN,
        DataType::Date32 => array.as_primitive::<Date32Type>().value(row).into(),
        DataType::Timestamp(..) => {
            seconds(array.as_primitive::<TimestampMicrosecondType>().value(row)) / SECONDS_A_DAY
        }
        DataType::Duration(_) => {
            seconds(array.as_primitive::<DurationMicrosecondType>().value(row))
        }
        _ => array.as_primitive::<Float64Type>().value(row),
    };
    let numbers = (0..array.len()).map(number);
    let unless = |is_missing: bool, value: f64| if is_missing { f64::NAN } else { value };
    match values {
        Values::Numbers(values) => {
            values.extend(numbers.map(|value| unless(is_missing(value), value)))
        }
        Values::Days(days) => days.extend(
            numbers.map(|day| unless(is_missing((day + DAYS_BEFORE_1970) * SECONDS_A_DAY), day)),
        ),
        Values::Texts(texts) => {
            let is_code = |text: &str| {
                missing.iter().any(|code| matches!(code, MissingSpec::StringValue(code) if code.trim() == text.trim()))
            };
            for text in array.as_string_view() {
                texts.push(text.filter(|text| !is_code(text)).unwrap_or(""));
            }
        }
    }
}
