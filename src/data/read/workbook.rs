//! Reads Excel and OpenDocument workbooks.
//!
//! A sheet is written out as text, one line a row, so that titles, empty rows, missing marks and
//! numbers stored as text are all treated as they are in a CSV file.

use std::fmt::Write;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};

use super::bytes::too_large;
use super::delimited::{self, Source};
use super::{Format, Request, header};
use crate::data::{Column, MAX_UNPACKED_BYTES, Table, number_text};
use crate::spec::{DecimalMark, Delimiter};
use crate::{Error, Result};

/// The most cells in a sheet, counting every row and column that holds anything.
const MAX_CELLS: usize = 50_000_000;
/// Excel's own limit is a twentieth of this.
const MAX_SHEET_ROWS: u32 = 20 << 20;

/// Stands for a formula whose value was never worked out, as in a file that a script wrote.
const UNSAVED: &str = "(a formula with no value)";

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub(super) fn read(request: &Request<'_>, bytes: &[u8]) -> Result<(Table, Format)> {
    check_unpacked_size(request, bytes)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
        let error = request.fault("is not a workbook that can be read");
        error.help("unpack an archive, remove a password, or save the file again as .xlsx")
    })?;
    let (sheet, text) = choose_sheet(request, &mut workbook)?;
    let header = find_header(request, &text);
    let header =
        header.ok_or_else(|| request.fault(&format!("has nothing in its sheet `{sheet}`")))?;
    let (table, _) = delimited::table(request, &header, Source::Workbook)?;
    refuse_unsaved(&table)?;
    let header_line = header.line;
    Ok((table, Format::Excel { sheet, header_line }))
}

fn refuse_unsaved(table: &Table) -> Result<()> {
    for variable in &table.variables {
        if let Column::Factor(cells) = &variable.column
            && let Some(row) = (0..table.n_rows).find(|&row| cells.level(row) == Some(UNSAVED))
        {
            let error = Error::new(format!(
                "the formula in `{}` has no saved value",
                variable.name
            ));
            return Err(table.blame(
                row,
                error.help("open the workbook in a spreadsheet, and save it"),
            ));
        }
    }
    Ok(())
}

fn find_header<'a>(request: &Request<'_>, text: &'a str) -> Option<header::Header<'a>> {
    header::find(
        text,
        Some(Delimiter::Tab),
        request.needs,
        &request.keys.skip_lines,
    )
}

/// An archive may understate its sizes, so they are counted.
fn check_unpacked_size(request: &Request<'_>, bytes: &[u8]) -> Result<()> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else {
        return Ok(());
    };
    let mut left = MAX_UNPACKED_BYTES + 1;
    for index in 0..archive.len() {
        let entry = archive
            .by_index(index)
            .map_err(|cause| request.damaged(cause))?;
        let size = std::io::copy(&mut entry.take(left), &mut std::io::sink());
        left -= size.map_err(|cause| request.damaged(cause))?;
        if left == 0 {
            return Err(too_large(
                &request.path,
                MAX_UNPACKED_BYTES,
                "when unpacked",
            ));
        }
    }
    Ok(())
}

/// The stated sheet; or else the only visible one that names the most of the columns in use.
fn choose_sheet(request: &Request<'_>, workbook: &mut Workbook<'_>) -> Result<(String, String)> {
    let sheets = workbook.sheets_metadata().to_vec();
    let names = || sheets.iter().map(|sheet| &sheet.name);
    if let Some(stated) = &request.keys.sheet {
        let by_name =
            names().find(|name| name.trim().to_lowercase() == stated.trim().to_lowercase());
        let by_number = || names().nth(stated.parse::<usize>().ok()?.checked_sub(1)?);
        let name = by_name.or_else(by_number).ok_or_else(|| {
            let error = request.fault(&format!("has no sheet `{stated}`"));
            error.suggest(stated, names()).about("sheet")
        })?;
        return Ok((name.clone(), sheet_text(request, workbook, name)?));
    }
    let mut best: Option<((usize, usize), &String, String)> = None;
    let mut rival = None;
    for sheet in sheets
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible)
    {
        let text = sheet_text(request, workbook, &sheet.name)?;
        // Where no sheet names a column, the largest is the likeliest to hold the data.
        let n_named = find_header(request, &text).map_or(0, |header| header.n_named);
        let merit = (n_named, if n_named == 0 { text.len() } else { 0 });
        match &best {
            Some((most, ..)) if merit == *most && n_named > 0 => rival = Some(&sheet.name),
            Some((most, ..)) if merit <= *most => {}
            _ => (best, rival) = (Some((merit, &sheet.name, text)), None),
        }
    }
    let (_, name, text) = best.ok_or_else(|| request.fault("has no visible sheet"))?;
    match rival {
        None => Ok((name.clone(), text)),
        Some(rival) => Err(request
            .fault(&format!(
                "has the columns in use in both `{name}` and `{rival}`"
            ))
            .help(format!(
                "choose one beside the file's `path`, as in `sheet: {name}`"
            ))),
    }
}

/// The cells that hold anything, row by row, each with its row and column counted from 0.
type Filled = Vec<((u32, u32), String)>;

fn filled_cells(request: &Request<'_>, workbook: &mut Workbook<'_>, sheet: &str) -> Result<Filled> {
    let mut cells = Filled::new();
    let mut add = |position, value: &Data| {
        if *value != Data::Empty {
            cells.push((position, cell_text(value, request.keys.decimal)));
        }
    };
    if let Sheets::Xlsx(workbook) = workbook {
        // Cell by cell, since a whole range would fill all the space up to one stray cell.
        let mut reader = workbook
            .worksheet_cells_reader(sheet)
            .map_err(|cause| request.damaged(cause))?;
        let damaged = |cause| request.damaged(cause);
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
            match cell.value.into() {
                Data::Empty if cell.formula.is_some() => {
                    add(cell.pos, &Data::String(UNSAVED.into()))
                }
                value => add(cell.pos, &value),
            }
        }
    } else {
        let range = workbook
            .worksheet_range(sheet)
            .map_err(|cause| request.damaged(cause))?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            add((top + row as u32, left + column as u32), value);
        }
    }
    cells.sort_by_key(|(position, _)| *position);
    cells.dedup_by_key(|(position, _)| *position);
    Ok(cells)
}

fn sheet_text(request: &Request<'_>, workbook: &mut Workbook<'_>, sheet: &str) -> Result<String> {
    let cells = filled_cells(request, workbook, sheet)?;
    let columns =
        std::collections::BTreeSet::from_iter(cells.iter().map(|((_, column), _)| *column));
    let rows = || cells.chunk_by(|a, b| a.0.0 == b.0.0);
    if rows().count() * columns.len() > MAX_CELLS
        || cells.last().is_some_and(|last| last.0.0 > MAX_SHEET_ROWS)
    {
        let error = request.fault(&format!(
            "has more than {MAX_CELLS} cells in `{sheet}`, the limit"
        ));
        return Err(error.help("save the sheet as CSV"));
    }
    let (mut text, mut next_row) = (String::new(), 0);
    for row in rows() {
        let number = row[0].0.0;
        text.extend(std::iter::repeat_n('\n', (number - next_row) as usize));
        let mut row = row.iter().peekable();
        for column in &columns {
            if let Some((_, cell)) = row.next_if(|((_, at), _)| at == column) {
                text += cell;
            }
            text.push('\t');
        }
        text.pop();
        text.push('\n');
        next_row = number + 1;
    }
    Ok(text)
}

fn cell_text(value: &Data, decimal: Option<DecimalMark>) -> String {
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
    match value {
        Data::Float(value) => number(*value),
        // A duration, or a time of day, is its length in days.
        Data::DateTime(value) if value.is_duration() || value.as_f64() < 1.0 => {
            number(value.as_f64())
        }
        Data::DateTime(value) => {
            let (year, month, day, hour, minute, second, milli) = value.to_ymd_hms_milli();
            let mut text = format!("{year:04}-{month:02}-{day:02}");
            if value.as_f64().fract() != 0.0 {
                let _ = write!(text, " {hour:02}:{minute:02}:{second:02}.{milli:03}");
            }
            text
        }
        Data::Bool(value) => value.to_string().to_uppercase(),
        Data::String(text) => format!(
            "\"{}\"",
            text.replace("\r\n", " ")
                .replace(['\n', '\r'], " ")
                .replace('"', "\"\"")
        ),
        other => other.to_string(),
    }
}
