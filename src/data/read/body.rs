//! The rows below a header, each checked to have a cell for every column.

use std::borrow::Cow;

use super::Request;
use super::header::Header;
use super::records::{Broken, Records, is_blank};
use crate::data::MAX_COLUMNS;
use crate::data::origin::Origin;
use crate::spec::Delimiter;
use crate::{Error, Result};

/// How many cells are looked at for the decimal mark of a whole file.
const SAMPLE: usize = 20_000;
/// What a spreadsheet calls its last row of sums.
const TOTALS: [&str; 9] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "totaal",
    "totale",
    "total général",
];

pub(super) struct Body<'a, 'text> {
    request: &'a Request<'a>,
    header: &'a Header<'text>,
    /// The columns up to the last that has a name.
    n_named: usize,
}

impl<'a, 'text> Body<'a, 'text> {
    pub(super) fn new(request: &'a Request<'a>, header: &'a Header<'text>) -> Self {
        let last_named = header.names.iter().rposition(|name| !name.is_empty());
        Self {
            request,
            header,
            n_named: last_named.map_or(0, |last| last + 1),
        }
    }

    /// Visits each row that holds anything, and gives the rows' lines.
    #[inline]
    pub(super) fn each_row(&self, mut visit: impl FnMut(&[Cow<'text, str>])) -> Result<Origin> {
        let mut origin = Origin::new(&self.request.path);
        let mut records = self.header.body.clone();
        let mut skipped = self.request.keys.skip_lines.clone();
        skipped.sort_unstable();
        let mut fields = Vec::new();
        // The first row may have a row name before its cells, or empty cells after them.
        let (mut width, mut first_cell) = (None, 0);
        let mut last_row = records.rest();
        loop {
            let (line, row) = (records.line(), records.rest());
            if skipped.binary_search(&line).is_ok() && !row.is_empty() {
                records.skip_line();
                continue;
            }
            if !records
                .next(&mut fields)
                .map_err(|broken| self.broken(broken, line, row))?
            {
                break;
            }
            if fields.iter().all(|field| is_blank(field)) {
                continue;
            }
            if width.is_none() {
                first_cell = usize::from(self.has_row_name(&fields, row));
            }
            let width = *width.get_or_insert(fields.len());
            let cells = &fields[first_cell..];
            let n_names = self.header.names.len();
            let is_padded = || {
                cells.len() >= self.n_named && cells.iter().skip(n_names).all(|cell| is_blank(cell))
            };
            if cells.len() != n_names && !(fields.len() == width && is_padded()) {
                return Err(self.wrong_width(cells.len(), line, row));
            }
            visit(cells);
            origin.push(line);
            last_row = row;
        }
        self.refuse_totals(last_row, &origin)?;
        Ok(origin)
    }

    /// Visits the first cells, in every column.
    pub(super) fn sample(&self, mut visit: impl FnMut(&str)) {
        let (mut records, mut fields, mut n_seen) = (self.header.body.clone(), Vec::new(), 0);
        while n_seen < SAMPLE && matches!(records.next(&mut fields), Ok(true)) {
            fields.iter().for_each(|field| visit(field));
            n_seen += fields.len();
        }
    }

    /// R's `write.table` starts each row with a quoted name that the header has no cell for.
    fn has_row_name(&self, fields: &[Cow<'_, str>], row: &str) -> bool {
        fields.len() == self.header.names.len() + 1
            && row.starts_with("\"1\"")
            && fields.last().is_some_and(|last| !is_blank(last))
            && matches!(
                self.header.body.delimiter,
                Delimiter::Spaces | Delimiter::Tab
            )
    }

    /// A last row of sums would pass for one more person, in a group called `Total`.
    fn refuse_totals(&self, last_row: &str, origin: &Origin) -> Result<()> {
        let mut fields = Vec::new();
        let _ = Records::new(last_row, self.header.body.delimiter).next(&mut fields);
        let label = fields
            .iter()
            .find(|field| !is_blank(field))
            .map_or("", |field| field.trim());
        let body = self.header.body.rest();
        let is_total = TOTALS.contains(&label.trim_end_matches(':').to_lowercase().as_str());
        if !is_total || origin.n_rows() == 0 || body[..body.len() - last_row.len()].contains(label)
        {
            return Ok(());
        }
        let line = origin.at_row(origin.n_rows() - 1).line;
        let error = Error::new(format!(
            "the last row, `{label}`, looks like sums and not like data"
        ));
        Err(self.shown(
            error.help(format!(
                "remove it, or write `skip_lines: [{line}]` beside the file's `path`"
            )),
            line,
            last_row,
        ))
    }

    #[cold]
    fn broken(&self, broken: Broken, line: usize, row: &str) -> Error {
        let error = match broken {
            Broken::OpenQuote => Error::new("a quote in this row is never closed")
                .help("close it, or write a quote inside a quoted cell as `\"\"`"),
            Broken::TooWide => Error::new(format!(
                "this row has more than {MAX_COLUMNS} cells, the limit"
            )),
        };
        self.shown(error, line, row)
    }

    #[cold]
    fn wrong_width(&self, n_cells: usize, line: usize, row: &str) -> Error {
        let (n_names, header_line) = (self.header.names.len(), self.header.line);
        let cells = if n_cells == 1 { "cell" } else { "cells" };
        let error = Error::new(format!(
            "this row has {n_cells} {cells}, but the header on line {header_line} has {n_names}"
        ));
        let advice = match (self.header.body.delimiter, n_cells < n_names) {
            (Delimiter::Spaces, true) => "write `NA` for a missing value",
            (Delimiter::Spaces, false) => "put a value that has spaces in quotes",
            (Delimiter::Comma, false) => "put a value that has a comma in quotes",
            (_, false) => "put a value that holds the delimiter in quotes",
            (_, true) => "complete it, with an empty cell for each missing value",
        };
        let help = format!(
            "{advice}; or, if it is not data, write `skip_lines: [{line}]` beside the file's `path`"
        );
        self.shown(error.help(help), line, row)
    }

    fn shown(&self, error: Error, line: usize, row: &str) -> Error {
        const MOST_SHOWN: usize = 200;
        let shown = row
            .chars()
            .take_while(|c| !matches!(c, '\n' | '\r'))
            .take(MOST_SHOWN);
        let shown: String = shown
            .map(|c| if c.is_control() { ' ' } else { c })
            .collect();
        let mut place = self.request.at_line(line);
        let whole = 0..shown.len();
        place.excerpt = Some((shown, whole));
        error.at(place)
    }
}
