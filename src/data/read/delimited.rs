//! Reads delimited text.
//!
//! One pass parses the columns of plain numbers, and collects the cells of those that start with
//! anything else. A column that turns out not to be plain is collected in a second pass.

use std::cell::{Cell, OnceCell};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::body::{Body, Gathered};
use super::collector::{Cells, Collector};
use super::header::{self, Header};
use super::records::count_line_ends;
use super::{Format, Reading, Request, bytes, totals};
use crate::data::cells::{self, Evidence, Texts, find_any, without_hints};
use crate::data::names::tidy;
use crate::data::table::Variable;
use crate::data::{MAX_COLUMNS, MAX_ROWS, Table, check_rows};
use crate::spec::{DecimalMark, Delimiter};
use crate::{Error, Result};

/// In bytes. The search for the header goes through such a line several times.
const MAX_FIRST_LINE: usize = 64 << 20;

pub(super) fn read(request: &Request<'_>, bytes: &[u8], gzip: bool) -> Result<Reading> {
    let encoding = bytes::encoding(bytes, request.keys.stated_encoding()?);
    // Before decoding, which takes several times the file's size in memory.
    if bytes.len() > MAX_ROWS {
        check_rows(n_lines(bytes, encoding).saturating_sub(1))?;
    }
    if bytes.len() > MAX_FIRST_LINE
        && find_any(&bytes[..MAX_FIRST_LINE], *b"\n\r") == MAX_FIRST_LINE
    {
        return Err(request.fault(&format!(
            "has a first line of over {} MB, the limit",
            MAX_FIRST_LINE >> 20
        )));
    }
    let (text, _, is_damaged) = encoding.decode(bytes);
    if is_damaged {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or("");
        return Err(
            Error::new(format!("this line is not valid {} text", encoding.name()))
                .help("save the file as UTF-8, or state its `encoding` beside its `path`")
                .at(request.at_line(count_line_ends(before.as_bytes()) + 1)),
        );
    }
    // DOS ended its files with this character.
    let text = text.trim_end_matches('\u{1a}');
    let keys = request.keys;
    let header = header::find(text, keys.delimiter, request.needs, &keys.skip_lines);
    if header.as_ref().is_none_or(|header| header.n_named == 0)
        && text.bytes().take(1000).any(|byte| byte == 0)
    {
        return Err(request.fault("is not text in any encoding that can be detected")
            .help("if it is UTF-16 with no byte-order mark, write `encoding: utf-16le` or `utf-16be` beside its `path`"));
    }
    let header = header.ok_or_else(|| {
        request.fault("has no header").help(format!(
            "its first row should name the columns, of which the limit is {MAX_COLUMNS}"
        ))
    })?;
    let (mut table, decimal) = table(request, &header, Source::Text)?;
    if keys.encoding.is_none() && encoding.output_encoding() != encoding_rs::UTF_8 {
        table.guessed_encoding = Some(encoding.name());
    }
    let format = Format::Text {
        delimiter: header.body.delimiter,
        decimal,
        encoding: encoding.name(),
        header_line: header.line,
        gzip,
    };
    Ok(Reading {
        n_rows_below_header: header.n_rows_below,
        ..Reading::new(table, format)
    })
}

fn n_lines(bytes: &[u8], encoding: &'static Encoding) -> usize {
    if encoding != UTF_16LE && encoding != UTF_16BE {
        return count_line_ends(bytes);
    }
    let line_feed = if encoding == UTF_16LE {
        [b'\n', 0]
    } else {
        [0, b'\n']
    };
    bytes
        .as_chunks()
        .0
        .iter()
        .filter(|unit| **unit == line_feed)
        .count()
}

/// Where the text came from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Text,
    /// A workbook's true numbers say nothing about the decimal mark of its text.
    Workbook,
}

/// The table under a header, and its decimal mark.
pub(super) fn table(
    request: &Request<'_>,
    header: &Header<'_>,
    source: Source,
) -> Result<(Table, DecimalMark)> {
    let body = Body::new(request, header)?;
    let wanted = header
        .names
        .iter()
        .enumerate()
        .filter(|(_, name)| request.needs.wants(name));
    let empty: Vec<Collector> = wanted
        .map(|(at, name)| Collector::new(at, request.rules(name)))
        .collect();
    let Gathered {
        mut columns,
        origin,
        last_rows,
    } = body
        .gather(&empty)
        .map_err(|error| header.explain(request, error))?;
    check_rows(origin.n_rows())?;

    let in_file = OnceCell::new();
    let settle = |own: Option<DecimalMark>, cell: &str, beside_hundreds: bool| match source {
        Source::Workbook if cell.contains(',') => own.filter(|&mark| mark == DecimalMark::Comma),
        Source::Workbook => cells::by_itself(own, cell, beside_hundreds),
        Source::Text => own.or_else(|| {
            let in_file = *in_file.get_or_init(|| evidence(&body));
            settled(cell, beside_hundreds, in_file, header.body.delimiter)
        }),
    };
    let mut unread = Vec::new();
    for column in &mut columns {
        let example = if column.mark == DecimalMark::Comma {
            "1,234"
        } else {
            "1.234"
        };
        let is_in_doubt = column.rules.decimal.is_none() && column.could_be_thousands == Some(true);
        if matches!(column.cells, Cells::Lost)
            || (is_in_doubt && settle(None, example, true) != Some(column.mark))
        {
            column.cells = Cells::Texts(Texts::default());
            unread.push(column);
        }
    }
    if !unread.is_empty() {
        let empty = Vec::from_iter(unread.iter().map(|column| Collector::clone(column)));
        for (column, read) in unread.into_iter().zip(body.gather(&empty)?.columns) {
            *column = read;
        }
    }

    let decimal = Cell::new(request.keys.decimal.unwrap_or(DecimalMark::Point));
    let variable = |column: Collector| {
        let name = &header.names[column.position];
        let text = match column.cells {
            Cells::Numbers(values) => {
                if column.mark == DecimalMark::Comma {
                    decimal.set(column.mark);
                }
                return Variable::new(name, values);
            }
            Cells::Texts(texts) => texts.finish(&column.rules.marks),
            Cells::Lost => unreachable!("the second pass collected it"),
        };
        let (variable, mark) =
            cells::interpret(name, &text, &column.rules, &settle, &|row, error| {
                error.at(origin.at_row(row))
            });
        if mark == Some(DecimalMark::Comma) {
            decimal.set(DecimalMark::Comma);
        }
        variable
    };
    let labelled = |column: Collector| Variable {
        label: (header.labels.get(column.position).cloned()).filter(|label| !label.is_empty()),
        ..variable(column)
    };
    let variables = Vec::from_iter(columns.into_iter().map(labelled));
    totals::refuse(&body, &last_rows, &variables)?;
    // A row that names no column in use may be no header, so messages must not list its cells.
    let names =
        (header.names.iter()).filter(|name| header.n_named > 0 || request.needs.nearly_names(name));
    Ok((
        request.table(names.cloned(), variables, origin),
        decimal.get(),
    ))
}

/// The decimal mark that the first rows show, in all their columns.
fn evidence(body: &Body<'_, '_>) -> Option<DecimalMark> {
    let mut evidence = Evidence::default();
    body.sample(|field| {
        evidence.weigh(&tidy(field));
    });
    evidence.unanimous()
}

/// The mark of a column whose own cells, such as `1.234` or `1,234`, leave it open.
///
/// Other columns can make the mark in `cell` a decimal one. They make it a mark between thousands
/// only if the delimiter agrees, since semicolons go with decimal commas. And `1.035` beside `998`
/// may well be thousands, except between commas.
fn settled(
    cell: &str,
    beside_hundreds: bool,
    in_file: Option<DecimalMark>,
    delimiter: Delimiter,
) -> Option<DecimalMark> {
    let as_decimal = if cell.contains('.') {
        DecimalMark::Point
    } else {
        DecimalMark::Comma
    };
    let usual = if delimiter == Delimiter::Semicolon {
        DecimalMark::Comma
    } else {
        DecimalMark::Point
    };
    match in_file {
        Some(mark) => (mark == as_decimal || mark == usual).then_some(mark),
        None if beside_hundreds && delimiter != Delimiter::Comma => None,
        None => without_hints(cell).filter(|&mark| mark == usual),
    }
}
