//! Reads Stata `.dta` files, of every release.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::Read;

use dta::stata::dta::byte_order::ByteOrder;
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::header::Header;
use dta::stata::dta::release::Release;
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
    let rest = Rest(&Cell::new(bytes));
    let reader = reader.from_reader(rest).read_header().map_err(damaged)?;
    let (n_rows, n_columns) = (
        reader.header().observation_count(),
        reader.header().variable_count() as usize,
    );
    if n_columns > MAX_COLUMNS {
        return Err(request.fault(&format!("has more than {MAX_COLUMNS} columns, the limit")));
    }
    let n_rows = n_rows.min(MAX_ROWS as u64 + 1) as usize;
    check_rows(n_rows)?;
    let (headers, columns) =
        contents(request, reader, rest).map_err(|cause| request.damaged(cause))?;
    coded::table(request, headers, columns, n_rows)
}

/// The bytes not yet read, which can be looked at while the library reads them.
#[derive(Clone, Copy)]
struct Rest<'a>(&'a Cell<&'a [u8]>);

impl Read for Rest<'_> {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        let mut rest = self.0.get();
        let count = rest.read(out)?;
        self.0.set(rest);
        Ok(count)
    }
}

/// The library fills as many bytes as a length says, up to 4 GB, before it finds the file too short.
impl Rest<'_> {
    fn overstates_labels(self, header: &Header) -> bool {
        let rest = self.0.get();
        let set = match header.release() {
            release if release >= Release::V117 => rest
                .strip_prefix(b"<value_labels>")
                .unwrap_or(rest)
                .strip_prefix(b"<lbl>"),
            release if release >= Release::V108 => Some(rest),
            _ => None,
        };
        set.is_some_and(|set| set.len() >= 4 && after_block(set, header).is_none())
    }

    fn overstates_long_string(self, header: &Header) -> bool {
        let rest = self.0.get();
        // The variable, the row and the kind of string come before the length.
        let before = if header.release() == Release::V117 {
            9
        } else {
            13
        };
        let string = rest
            .strip_prefix(b"<strls>")
            .unwrap_or(rest)
            .strip_prefix(b"GSO")
            .and_then(|string| string.get(before..));
        header.release() >= Release::V117
            && string.is_some_and(|string| after_block(string, header).is_none())
    }

    fn overstates_notes(self, header: &Header) -> bool {
        let mut rest = self.0.get();
        loop {
            let note = match header.release() {
                release if release >= Release::V117 => rest
                    .strip_prefix(b"<characteristics><ch>")
                    .or(rest.strip_prefix(b"</ch><ch>")),
                release if release >= Release::V110 => {
                    rest.get(1..).filter(|_| !rest.starts_with(&[0; 5]))
                }
                _ => None,
            };
            match note.map(|note| after_block(note, header)) {
                Some(Some(after)) => rest = after,
                end => return end.is_some(),
            }
        }
    }
}

/// What follows a four-byte length and so many bytes.
fn after_block<'a>(bytes: &'a [u8], header: &Header) -> Option<&'a [u8]> {
    let (&length, rest) = bytes.split_first_chunk()?;
    let length = match header.byte_order() {
        ByteOrder::BigEndian => u32::from_be_bytes(length),
        ByteOrder::LittleEndian => u32::from_le_bytes(length),
    };
    rest.get(length as usize..)
}

type SchemaReader<'a> = dta::stata::dta::schema_reader::SchemaReader<Rest<'a>>;
type Contents = std::result::Result<(Vec<String>, Vec<Coded>), Box<dyn std::error::Error>>;

/// Every column's name, and the wanted columns. The labels and long strings follow the rows.
fn contents(request: &Request<'_>, reader: SchemaReader<'_>, rest: Rest<'_>) -> Contents {
    let mut reader = reader.read_schema()?;
    if rest.overstates_notes(reader.header()) {
        return Err("its notes run past its end".into());
    }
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
                (Values::Texts(texts), Value::String(text)) => texts.push(&text),
                (_, Value::LongStringRef(to)) => references.push((to.variable(), to.observation())),
                (Values::Numbers(values) | Values::Days(values), value) => {
                    values.push(number(&value).unwrap_or(f64::NAN))
                }
                (Values::Texts(texts), _) => texts.push(""),
            }
        }
    }

    let mut reader = reader.into_long_string_reader()?;
    let encoding: &'static Encoding = reader.encoding();
    let mut long_strings = HashMap::new();
    loop {
        if rest.overstates_long_string(reader.header()) {
            return Err("its long strings run past its end".into());
        }
        let Some(long) = reader.read_long_string()? else {
            break;
        };
        let text = long.data_str(encoding).unwrap_or_default();
        long_strings.insert(
            (long.variable(), long.observation()),
            text.trim_end_matches('\0').to_owned(),
        );
    }
    let mut reader = reader.into_value_label_reader()?;
    let mut label_sets = HashMap::new();
    loop {
        if rest.overstates_labels(reader.header()) {
            return Err("its value labels run past its end".into());
        }
        let Some(set) = reader.read_value_label_set()? else {
            break;
        };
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
                .for_each(|to| texts.push(long_strings.get(to).map_or("", String::as_str))),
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
