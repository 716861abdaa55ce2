//! The rows below a header, each checked to have a cell for every column.

use std::borrow::Cow;

use super::Request;
use super::collector::Collector;
use super::header::Header;
use super::records::{Broken, Records, is_blank};
use crate::data::MAX_COLUMNS;
use crate::data::origin::Origin;
use crate::numeric::parallel;
use crate::spec::Delimiter;
use crate::{Error, Result};

/// Less text than this is not worth a thread.
const LEAST_BYTES_A_THREAD: usize = 1 << 18;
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
    /// The lines that are not data, sorted.
    skipped: Vec<usize>,
    /// The first row's fields, of which one may be a row name and the last ones may be empty.
    width: usize,
    has_row_names: bool,
}

/// What was gathered from a run of rows.
struct Run<'text> {
    columns: Vec<Collector>,
    origin: Origin,
    last_row: Option<(usize, &'text str)>,
}

impl<'a, 'text> Body<'a, 'text> {
    pub(super) fn new(request: &'a Request<'a>, header: &'a Header<'text>) -> Result<Self> {
        let last_named = header.names.iter().rposition(|name| !name.is_empty());
        let mut body = Self {
            request,
            header,
            n_named: last_named.map_or(0, |last| last + 1),
            skipped: request.keys.skip_lines.clone(),
            width: 0,
            has_row_names: false,
        };
        body.skipped.sort_unstable();
        let mut fields = Vec::new();
        if let Some((_, row)) = body.next_row(&mut header.body.clone(), &mut fields)? {
            (body.width, body.has_row_names) = (fields.len(), body.has_row_name(&fields, row));
        }
        Ok(body)
    }

    /// Gathers every row into copies of some empty collectors, and gives the rows' lines.
    pub(super) fn gather(&self, empty: &[Collector]) -> Result<(Vec<Collector>, Origin)> {
        let records = &self.header.body;
        let n_runs = match records.rest().len() / LEAST_BYTES_A_THREAD {
            0 | 1 => 1,
            most => most.min(rayon::current_num_threads()),
        };
        let runs = parallel::map(records.runs(n_runs).into_iter(), |run| {
            self.gather_run(run, empty)
        });
        let is_cut = runs.len() > 1;
        let mut runs = match runs.into_iter().collect::<Result<Vec<_>>>() {
            // The fault may be only that a cut fell inside a quoted cell.
            Err(_) if is_cut => vec![self.gather_run(records.clone(), empty)?],
            runs => runs?,
        };
        let mut whole = runs.remove(0);
        for run in runs {
            let columns = whole.columns.iter_mut().zip(run.columns);
            parallel::map(columns, |(column, later)| column.append(later));
            whole.origin.append(&run.origin);
            whole.last_row = run.last_row.or(whole.last_row);
        }
        if let Some((line, row)) = whole.last_row {
            self.refuse_totals(line, row)?;
        }
        Ok((whole.columns, whole.origin))
    }

    fn gather_run(&self, mut records: Records<'text>, empty: &[Collector]) -> Result<Run<'text>> {
        let (mut columns, mut origin) = (empty.to_vec(), Origin::new(&self.request.path));
        let (mut fields, mut last_row) = (Vec::new(), None);
        let n_names = self.header.names.len();
        while let Some((line, row)) = self.next_row(&mut records, &mut fields)? {
            let cells = &fields[usize::from(self.has_row_names)..];
            let is_padded = || {
                cells.len() >= self.n_named && cells.iter().skip(n_names).all(|cell| is_blank(cell))
            };
            if cells.len() != n_names && !(fields.len() == self.width && is_padded()) {
                return Err(self.wrong_width(cells.len(), line, row));
            }
            columns
                .iter_mut()
                .for_each(|column| column.push(&cells[column.position]));
            origin.push(line);
            last_row = Some((line, row));
        }
        Ok(Run {
            columns,
            origin,
            last_row,
        })
    }

    /// Reads the fields of the next row that holds anything, and gives its line and the text from it on.
    #[inline(always)]
    fn next_row(
        &self,
        records: &mut Records<'text>,
        fields: &mut Vec<Cow<'text, str>>,
    ) -> Result<Option<(usize, &'text str)>> {
        loop {
            let (line, row) = (records.line(), records.rest());
            if self.skipped.binary_search(&line).is_ok() && !row.is_empty() {
                records.skip_line();
            } else if !records
                .next(fields)
                .map_err(|broken| self.broken(broken, line, row))?
            {
                return Ok(None);
            } else if !fields.iter().all(|field| is_blank(field)) {
                return Ok(Some((line, row)));
            }
        }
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
    fn refuse_totals(&self, line: usize, last_row: &str) -> Result<()> {
        let mut fields = Vec::new();
        let _ = Records::new(last_row, self.header.body.delimiter).next(&mut fields);
        let label = fields
            .iter()
            .find(|field| !is_blank(field))
            .map_or("", |field| field.trim());
        let body = self.header.body.rest();
        let is_total = TOTALS.contains(&label.trim_end_matches(':').to_lowercase().as_str());
        // The row's text may end with its run, and not with the body.
        let n_before = last_row.as_ptr().addr() - body.as_ptr().addr();
        if !is_total || body[..n_before].contains(label) {
            return Ok(());
        }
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
