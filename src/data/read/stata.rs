//! Reads Stata `.dta` files, of every release.

use std::collections::HashMap;
use std::io::Cursor;

use dta::stata::dta::dta_error::Result as DtaResult;
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::value::Value;
use dta::stata::dta::variable::Variable;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::temporal::TemporalKind;
use dta::stata::temporal::conversion::STATA_EPOCH_UNIX_DAYS;
use encoding_rs::Encoding;

use super::Request;
use super::coded::{self, Coded, Values};
use crate::Result;
use crate::data::cells::Texts;
use crate::data::column::SECONDS_A_DAY;
use crate::data::{MAX_COLUMNS, MAX_ROWS, Table, check_rows};

pub(super) fn read(request: &Request<'_>, bytes: &[u8]) -> Result<Table> {
    let damaged = |cause| request.damaged(cause);
    let stated = request.keys.stated_encoding()?;
    let reader = stated
        .into_iter()
        .fold(DtaReader::new(), DtaReader::encoding);
    let reader = reader
        .from_reader(Cursor::new(bytes))
        .read_header()
        .map_err(damaged)?;
    let (n_rows, n_columns) = (
        reader.header().observation_count(),
        reader.header().variable_count() as usize,
    );
    if n_columns > MAX_COLUMNS {
        return Err(request.fault(&format!("has more than {MAX_COLUMNS} columns, the limit")));
    }
    let n_rows = n_rows.min(MAX_ROWS as u64 + 1) as usize;
    check_rows(n_rows)?;
    let (headers, columns) = contents(request, reader).map_err(damaged)?;
    coded::table(request, headers, columns, n_rows)
}

type SchemaReader<'a> = dta::stata::dta::schema_reader::SchemaReader<Cursor<&'a [u8]>>;

/// Every column's name, and the wanted columns. The labels and long strings follow the rows.
fn contents(
    request: &Request<'_>,
    reader: SchemaReader<'_>,
) -> DtaResult<(Vec<String>, Vec<Coded>)> {
    let mut reader = reader.read_schema()?;
    reader.skip_to_end()?;
    let mut reader = reader.into_record_reader()?;
    let variables = reader.schema().variables().to_vec();
    let wanted: Vec<usize> = (0..variables.len())
        .filter(|&at| request.needs.wants(variables[at].name()))
        .collect();
    let mut columns: Vec<Coded> = wanted.iter().map(|&at| column(&variables[at])).collect();
    let mut references = vec![Vec::new(); wanted.len()];
    while let Some(record) = reader.read_lazy_record()? {
        for ((column, &at), references) in columns.iter_mut().zip(&wanted).zip(&mut references) {
            match (&mut column.values, record.value(at)?) {
                (Values::Texts(texts), Value::String(text)) => texts.push_copy(&text),
                (_, Value::LongStringRef(to)) => references.push((to.variable(), to.observation())),
                (Values::Numbers(values) | Values::Days(values), value) => {
                    values.push(number(&value).unwrap_or(f64::NAN))
                }
                (Values::Texts(texts), _) => texts.push_copy(""),
            }
        }
    }

    let mut reader = reader.into_long_string_reader()?;
    let encoding: &'static Encoding = reader.encoding();
    let mut long_strings = HashMap::new();
    while let Some(long) = reader.read_long_string()? {
        let text = long.data_str(encoding).unwrap_or_default();
        long_strings.insert(
            (long.variable(), long.observation()),
            text.trim_end_matches('\0').to_owned(),
        );
    }
    let mut reader = reader.into_value_label_reader()?;
    let mut label_sets = HashMap::new();
    while let Some(set) = reader.read_value_label_set()? {
        let labels = set
            .entries()
            .iter()
            .map(|entry| (entry.value().to_string(), entry.label().to_owned()));
        label_sets.insert(set.name().to_owned(), HashMap::from_iter(labels));
    }

    for ((column, &at), references) in columns.iter_mut().zip(&wanted).zip(references) {
        let variable = &variables[at];
        column.value_labels = label_sets
            .get(variable.value_label_name())
            .cloned()
            .unwrap_or_default();
        match &mut column.values {
            Values::Texts(texts) => references
                .iter()
                .for_each(|to| texts.push_copy(long_strings.get(to).map_or("", String::as_str))),
            Values::Days(days) => {
                let per_day = units_a_day(variable).unwrap_or(1.0);
                days.iter_mut().for_each(|day| {
                    *day = (*day + f64::from(STATA_EPOCH_UNIX_DAYS) * per_day) / per_day
                });
            }
            Values::Numbers(_) => {}
        }
    }
    Ok((
        variables
            .iter()
            .map(|variable| variable.name().into())
            .collect(),
        columns,
    ))
}

/// Dates count days, and times milliseconds. Months, quarters and the like stay numbers.
fn units_a_day(variable: &Variable) -> Option<f64> {
    match TemporalKind::from_format(variable.format())? {
        TemporalKind::Date => Some(1.0),
        TemporalKind::DateTime | TemporalKind::DateTimeLeap => Some(1000.0 * SECONDS_A_DAY),
        _ => None,
    }
}

fn column(variable: &Variable) -> Coded {
    Coded {
        name: variable.name().into(),
        label: variable.label().into(),
        values: match variable.variable_type() {
            VariableType::FixedString(_) | VariableType::LongString => {
                Values::Texts(Texts::default())
            }
            _ if units_a_day(variable).is_some() => Values::Days(Vec::new()),
            _ => Values::Numbers(Vec::new()),
        },
        value_labels: HashMap::new(),
    }
}

fn number(value: &Value<'_>) -> Option<f64> {
    match value {
        Value::Byte(value) => value.present().map(f64::from),
        Value::Int(value) => value.present().map(f64::from),
        Value::Long(value) => value.present().map(f64::from),
        // A float stands for the decimal that was typed: 0.1, and not 0.10000000149.
        Value::Float(value) => match value.present()? {
            whole if whole.fract() == 0.0 => Some(whole.into()),
            value => value.to_string().parse().ok(),
        },
        Value::Double(value) => value.present(),
        Value::String(_) | Value::LongStringRef(_) => None,
    }
    .filter(|value| value.is_finite())
}
