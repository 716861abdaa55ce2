//! The rows that Qualtrics puts between an export's names and its data.
//!
//! The first has each question's text. In delimited text a second follows, with a cell such as
//! `{"ImportId":"QID1"}` for each column.

use std::borrow::Cow;

use super::header::Header;
use super::records::is_blank;

/// Columns of Qualtrics' own, with their texts. Only these show that a workbook is an export.
const OWN_COLUMNS: [(&str, &str); 3] = [
    ("StartDate", "Start Date"),
    ("RecordedDate", "Recorded Date"),
    ("ResponseId", "Response ID"),
];

/// Moves the header's body past such rows, and gives it the questions as labels.
pub(super) fn pass_over(header: &mut Header<'_>) {
    let mut records = header.body.clone();
    let [first, second] = [(); 2].map(|()| {
        let mut fields = Vec::new();
        if records.next(&mut fields).is_err() {
            fields.clear();
        }
        (fields, records.clone())
    });
    let is_own = |(name, text): (&String, &Cow<'_, str>)| OWN_COLUMNS.contains(&(name, text));
    let (questions, body, n_rows) = if has_import_ids(&second.0) {
        (first.0, second.1, 2)
    } else if has_import_ids(&first.0) {
        (Vec::new(), first.1, 1)
    } else if header.names.iter().zip(&first.0).any(is_own) {
        (first.0, first.1, 1)
    } else {
        return;
    };
    let on_one_line = |text: &Cow<'_, str>| Vec::from_iter(text.split_whitespace()).join(" ");
    header.labels = questions.iter().map(on_one_line).collect();
    (header.body, header.n_rows_below) = (body, n_rows);
}

fn has_import_ids(row: &[Cow<'_, str>]) -> bool {
    let first = row.iter().find(|cell| !is_blank(cell));
    first.is_some_and(|cell| cell.starts_with("{\"ImportId\""))
}
