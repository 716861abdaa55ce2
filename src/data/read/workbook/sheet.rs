//! One sheet's cells, and what they mean beyond their own values.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use calamine::{Data, Dimensions, Reader, Sheets};

use super::{Workbook, markup};
use crate::Result;
use crate::data::read::Request;

/// The most cells in a sheet, counting every row and column that holds anything.
const MAX_CELLS: usize = 50_000_000;
/// Excel's own limit is a twentieth of this.
const MAX_SHEET_ROWS: u32 = 20 << 20;
/// A workbook stores a time as a date. Up to this serial number, that date is in its first year.
const FIRST_YEAR: f64 = 367.0;

/// A row and a column, counted from 0.
pub(super) type Position = (u32, u32);

#[derive(Clone)]
pub(super) enum Cell {
    Value(Data),
    /// Shared, since a merged cell repeats it.
    Text(Rc<str>),
    /// A formula whose value was never worked out, as in a file that a script wrote.
    Unsaved,
}

pub(super) struct Sheet {
    /// The cells that hold anything, row by row.
    pub(super) cells: Vec<(Position, Cell)>,
    /// The columns that hold anything.
    pub(super) columns: BTreeSet<u32>,
    merged: Vec<Dimensions>,
}

impl From<Data> for Cell {
    fn from(value: Data) -> Self {
        match value {
            Data::String(text) => Self::Text(text.into()),
            value => Self::Value(value),
        }
    }
}

impl Cell {
    /// The number behind a cell that is formatted as a date or a time.
    pub(super) fn serial(&self) -> Option<f64> {
        match self {
            Self::Value(Data::DateTime(moment)) => Some(moment.as_f64()),
            _ => None,
        }
    }

    fn is_zero(&self) -> bool {
        matches!(self, Self::Value(Data::Float(0.0) | Data::Int(0))) || self.serial() == Some(0.0)
    }
}

impl Sheet {
    pub(super) fn read(
        request: &Request<'_>,
        bytes: &[u8],
        workbook: &mut Workbook<'_>,
        name: &str,
    ) -> Result<Self> {
        let damaged = |cause| request.damaged(cause);
        let mut cells = filled_cells(bytes, workbook, name).map_err(damaged)?;
        sort(&mut cells);
        let sheet = Self {
            columns: cells.iter().map(|((_, column), _)| *column).collect(),
            merged: merged_ranges(bytes, workbook, name).map_err(damaged)?,
            cells,
        };
        let last_row = sheet.cells.last().map_or(0, |((row, _), _)| *row);
        if sheet.rows().count() * sheet.columns.len() > MAX_CELLS || last_row > MAX_SHEET_ROWS {
            let error = request.fault(&format!(
                "has more than {MAX_CELLS} cells in `{name}`, the limit"
            ));
            return Err(error.help("save the sheet as CSV"));
        }
        Ok(sheet)
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &[(Position, Cell)]> {
        self.cells.chunk_by(|a, b| a.0.0 == b.0.0)
    }

    /// Copies each merged cell to the positions in its range that `is_filled` chooses, among the
    /// rows and columns that hold anything. It is told the range, and the position.
    pub(super) fn fill_merged(
        &self,
        request: &Request<'_>,
        is_filled: impl Fn(&Dimensions, Position) -> bool,
    ) -> Result<Self> {
        let rows = BTreeMap::from_iter(self.rows().map(|row| (row[0].0.0, row.len())));
        let (mut cells, mut n_left) = (Vec::new(), rows.len() * self.columns.len());
        for range in &self.merged {
            let Dimensions { start, end } = Dimensions::new(range.start, range.end);
            let Ok(at) = self.cells.binary_search_by_key(&start, |(at, _)| *at) else {
                continue;
            };
            let cell = &self.cells[at].1;
            // Text that has a row to itself is a title or a note, spread out only to be read.
            if matches!(cell, Cell::Text(_)) && start.0 == end.0 && rows[&start.0] == 1 {
                continue;
            }
            for (&row, _) in rows.range(start.0..=end.0) {
                for &column in self.columns.range(start.1..=end.1) {
                    n_left = (n_left.checked_sub(1))
                        .ok_or_else(|| request.damaged("its merged cells overlap"))?;
                    if is_filled(range, (row, column)) {
                        cells.push(((row, column), cell.clone()));
                    }
                }
            }
        }
        cells.extend(self.cells.iter().cloned());
        sort(&mut cells);
        Ok(Self {
            cells,
            columns: self.columns.clone(),
            merged: Vec::new(),
        })
    }

    pub(super) fn has_merged_cells(&self) -> bool {
        !self.merged.is_empty()
    }

    /// Below the header, makes numbers of the cells that only look like dates: a time of 24 hours
    /// or more, in a column with no real date; and a code that `is_marked` in its column.
    pub(super) fn undo_dates(&mut self, header_row: u32, is_marked: impl Fn(u32, f64) -> bool) {
        let start = (self.cells).partition_point(|((row, _), _)| *row <= header_row);
        let body = &mut self.cells[start..];
        let is_date = |((_, column), cell): &&(Position, Cell)| {
            (cell.serial())
                .is_some_and(|serial| serial >= FIRST_YEAR && !is_marked(*column, serial))
        };
        let with_dates = BTreeSet::from_iter(body.iter().filter(is_date).map(|(at, _)| at.1));
        for ((_, column), cell) in body {
            if let Some(serial) = cell.serial()
                && (!with_dates.contains(column) || is_marked(*column, serial))
            {
                *cell = Cell::Value(Data::Float(serial));
            }
        }
    }
}

/// Puts cells in the order of their positions. Of two in one position, the first stays.
fn sort(cells: &mut Vec<(Position, Cell)>) {
    cells.sort_by_key(|(position, _)| *position);
    cells.dedup_by_key(|(position, _)| *position);
}

type Parsed<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn filled_cells(
    bytes: &[u8],
    workbook: &mut Workbook<'_>,
    name: &str,
) -> Parsed<Vec<(Position, Cell)>> {
    let Sheets::Xlsx(workbook) = workbook else {
        let range = workbook.worksheet_range(name)?;
        let (top, left) = range.start().unwrap_or_default();
        let place = |(row, column, value): (usize, usize, &Data)| {
            let position = (top + row as u32, left + column as u32);
            (position, value.clone().into())
        };
        return Ok(range.used_cells().map(place).collect());
    };
    // Cell by cell, since a whole range would fill all the space up to one stray cell.
    let mut reader = workbook.worksheet_cells_reader(name)?;
    let mut cells: Vec<(Position, Cell)> = Vec::new();
    let mut formulas = BTreeMap::<u32, Vec<usize>>::new();
    while let Some(cell) = reader.next_cell_with_formula_metadata()? {
        match (Data::from(cell.value), cell.formula) {
            (Data::Empty, None) => {}
            (Data::Empty, Some(_)) => cells.push((cell.pos, Cell::Unsaved)),
            (value, formula) => {
                if formula.is_some() {
                    formulas.entry(cell.pos.1).or_default().push(cells.len());
                }
                cells.push((cell.pos, value.into()));
            }
        }
    }
    // XlsxWriter stores 0 for a formula, unless the script gave it the result.
    formulas.retain(|_, column| column.iter().all(|&at| cells[at].1.is_zero()));
    if !formulas.is_empty() && markup::awaits_calculation(bytes) {
        for at in formulas.into_values().flatten() {
            cells[at].1 = Cell::Unsaved;
        }
    }
    Ok(cells)
}

fn merged_ranges(bytes: &[u8], workbook: &mut Workbook<'_>, name: &str) -> Parsed<Vec<Dimensions>> {
    Ok(match workbook {
        Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(name)?,
        Sheets::Xlsb(workbook) => workbook.merge_cells_by_sheet_name(name)?,
        Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(name)?,
        Sheets::Ods(_) => markup::spanned_ranges(bytes, name)?,
    })
}
