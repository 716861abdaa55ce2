//! The rows that Qualtrics puts between an export's names and its data.
//!
//! The first has each question's text. In delimited text a second follows, with a cell such as
//! `{"ImportId":"QID1"}` for each column.

use std::borrow::Cow;

use super::records::{Records, is_blank};

/// Columns of Qualtrics' own, with their texts. Only these show that a workbook is an export.
const OWN_COLUMNS: [(&str, &str); 3] = [
    ("StartDate", "Start Date"),
    ("RecordedDate", "Recorded Date"),
    ("ResponseId", "Response ID"),
];

/// What stands between the names and the data.
#[derive(Default)]
pub(super) struct Questions {
    pub(super) texts: Vec<String>,
    pub(super) n_rows: usize,
}

/// Moves the records after some names past such rows.
pub(super) fn pass_over(names: &[String], body: &mut Records<'_>) -> Questions {
    let mut records = body.clone();
    let [first, second] = [(); 2].map(|()| {
        let mut fields = Vec::new();
        if records.next(&mut fields).is_err() {
            fields.clear();
        }
        (fields, records.clone())
    });
    let is_own = |(name, text): (&String, &Cow<'_, str>)| OWN_COLUMNS.contains(&(name, text));
    let (questions, rest, n_rows) = if has_import_ids(&second.0) {
        (first.0, second.1, 2)
    } else if has_import_ids(&first.0) {
        (Vec::new(), first.1, 1)
    } else if names.iter().zip(&first.0).any(is_own) {
        (first.0, first.1, 1)
    } else {
        return Questions::default();
    };
    let on_one_line = |text: &Cow<'_, str>| Vec::from_iter(text.split_whitespace()).join(" ");
    let texts = questions.iter().map(on_one_line).collect();
    *body = rest;
    Questions { texts, n_rows }
}

fn has_import_ids(row: &[Cow<'_, str>]) -> bool {
    let first = row.iter().find(|cell| !is_blank(cell));
    first.is_some_and(|cell| cell.starts_with("{\"ImportId\""))
}
