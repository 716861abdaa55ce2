//! A table as CSV, for a spreadsheet or a program: numbers are unrounded and have no stars.

use super::{Cell, Row, Table};
use crate::report::escape::spreadsheet;

impl Table {
    /// One record a row. An interval takes two columns, and headings of rows become a first column.
    pub fn to_csv(&self) -> String {
        let grouped = self.rows.iter().any(|row| matches!(row, Row::Heading(_)));
        let doubled: Vec<bool> = (0..self.columns.len())
            .map(|at| self.column(at).any(|c| matches!(c, Cell::Interval(..))))
            .collect();

        let mut headings = Vec::from_iter(grouped.then(|| "Section".to_string()));
        for (column, doubled) in self.columns.iter().zip(&doubled) {
            let heading = spreadsheet(&column.flat_heading());
            if *doubled {
                headings.extend([format!("{heading} low"), format!("{heading} high")]);
            } else {
                headings.push(heading);
            }
        }
        let mut records = vec![headings];
        let (mut section, mut above) = ("", String::new());
        for row in &self.rows {
            match row {
                Row::Heading(text) => section = text,
                Row::Gap => section = "",
                Row::Cells(cells) | Row::Beneath(cells) => {
                    let mut cells = cells.clone();
                    match (row, cells.first_mut()) {
                        (Row::Beneath(_), Some(Cell::Text(part))) => {
                            *part = format!("{above} ({part})")
                        }
                        (_, Some(Cell::Text(label))) => above.clone_from(label),
                        _ => {}
                    }
                    let mut record = Vec::from_iter(grouped.then(|| spreadsheet(section)));
                    for (at, doubled) in doubled.iter().enumerate() {
                        let fields = fields(cells.get(at).unwrap_or(&Cell::Empty));
                        record.extend(fields.into_iter().take(1 + usize::from(*doubled)));
                    }
                    records.push(record);
                }
            }
        }

        let mut writer = csv::Writer::from_writer(Vec::new());
        for record in records {
            writer
                .write_record(record)
                .expect("records are of one length");
        }
        let bytes = writer.into_inner().expect("memory takes every write");
        String::from_utf8(bytes).expect("fields are text")
    }
}

fn fields(cell: &Cell) -> [String; 2] {
    let exact = |value: f64| match value.abs() {
        size if size != 0.0 && !(1e-5..1e15).contains(&size) => format!("{value:e}"),
        _ => value.to_string(),
    };
    match cell {
        Cell::Empty => Default::default(),
        Cell::Text(text) | Cell::Code(text) => [spreadsheet(text), String::new()],
        Cell::Number(number) => [exact(number.value), String::new()],
        Cell::Interval(low, high) => [exact(low.value), exact(high.value)],
    }
}
