//! Finds the header: the first row that names the most of the columns in use.
//!
//! What stands between those names is the delimiter, so it needs no guess. Where there are no names
//! to look for, as in `tierfit init`, a library sniffs it. That is wrong too often to be asked
//! otherwise: a title with a comma, above decimal commas, is enough.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::records::{Records, is_blank};
use super::{Request, qualtrics};
use crate::Error;
use crate::data::Needs;
use crate::data::names::{folded, tidy};
use crate::spec::Delimiter;

/// How many rows may stand above the header.
const MOST_ABOVE: usize = 100;
/// How much text the sniffer sees.
const SNIFFER_SAMPLE: usize = 1 << 16;

#[derive(Clone)]
pub(super) struct Header<'a> {
    pub(super) names: Vec<String>,
    pub(super) line: usize,
    /// How many of the columns in use it names.
    pub(super) n_named: usize,
    /// The columns' labels, if a row below it gives them.
    pub(super) labels: Vec<String>,
    /// How many rows below it describe the columns, and are not data.
    pub(super) n_rows_below: usize,
    /// The records below those.
    pub(super) body: Records<'a>,
}

impl Header<'_> {
    /// A fault in the rows, unless this is likelier not to be the header at all.
    pub(super) fn explain(&self, request: &Request<'_>, fault: Error) -> Error {
        if self.n_named > 0 || request.needs.n_names() == Some(0) {
            return fault;
        }
        request.fault("has no header that names any of the columns in use").help(format!(
            "check their names, and that no more than {MOST_ABOVE} rows, the limit, stand above it"
        ))
    }
}

type Row<'a> = (usize, Vec<Cow<'a, str>>, Records<'a>);

/// The first rows that hold anything, each with its line and the records below it.
fn first_rows<'a>(mut records: Records<'a>, skipped: &[usize]) -> impl Iterator<Item = Row<'a>> {
    let rows = std::iter::from_fn(move || {
        let mut fields = Vec::new();
        loop {
            let (line, start) = (records.line(), records.clone());
            match records.next(&mut fields) {
                Ok(false) => return None,
                Ok(true) if fields.iter().all(|field| is_blank(field)) => {}
                Ok(true) if !skipped.contains(&line) => {
                    return Some((line, fields, records.clone()));
                }
                _ => {
                    records = start;
                    records.skip_line();
                    return Some((line, Vec::new(), records.clone()));
                }
            }
        }
    });
    rows.take(MOST_ABOVE + 1)
}

fn header((line, fields, mut body): Row<'_>, n_named: usize) -> Header<'_> {
    let names: Vec<String> = fields.iter().map(|field| tidy(field).into()).collect();
    let questions = qualtrics::pass_over(&names, &mut body);
    Header {
        names,
        line,
        n_named,
        labels: questions.texts,
        n_rows_below: questions.n_rows,
        body,
    }
}

pub(super) fn find<'a>(
    text: &'a str,
    stated: Option<Delimiter>,
    needs: &Needs,
    skipped: &[usize],
) -> Option<Header<'a>> {
    let mut best: Option<Header<'a>> = None;
    let candidates = Delimiter::ALL
        .into_iter()
        .filter(|each| stated.is_none_or(|stated| stated == *each));
    for delimiter in candidates {
        for row in first_rows(Records::new(text, delimiter), skipped) {
            let named = row.1.iter().filter(|field| needs.names(field));
            let n_named = BTreeSet::from_iter(named.map(|field| folded(field))).len();
            if n_named > best.as_ref().map_or(0, |best| best.n_named) && !is_prose(&row, skipped) {
                best = Some(header(row, n_named));
                if Some(n_named) == needs.n_names() {
                    return best;
                }
            }
        }
    }
    best.or_else(|| {
        widest(
            Records::new(text, stated.unwrap_or_else(|| sniff(text))),
            skipped,
        )
    })
}

/// Cut at its spaces, a title such as "Reaction by Days" names columns too, but no table follows.
fn is_prose((_, fields, below): &Row<'_>, skipped: &[usize]) -> bool {
    let fits = |row: Row<'_>| (fields.len()..=fields.len() + 1).contains(&row.1.len());
    below.delimiter == Delimiter::Spaces
        && first_rows(below.clone(), skipped)
            .take(5)
            .filter(|row| fits(row.clone()))
            .count()
            * 2
            < first_rows(below.clone(), skipped).take(5).count()
}

fn sniff(text: &str) -> Delimiter {
    // The sniffer takes each space of an aligned row for the end of a field.
    let lines = text[..text.floor_char_boundary(SNIFFER_SAMPLE)].split(['\n', '\r']);
    let unpadded =
        |line: &str| Vec::from_iter(line.split(' ').filter(|word| !word.is_empty())).join(" ");
    let lines = Vec::from_iter(lines.map(unpadded).filter(|line| !line.is_empty()));
    let sample = lines.join("\n");
    let found = csv_nose::Sniffer::new().sniff_bytes(sample.as_bytes());
    let byte = found.map_or(b',', |found| found.dialect.delimiter);
    Delimiter::ALL
        .into_iter()
        .find(|each| each.byte() == byte)
        .unwrap_or(Delimiter::Comma)
}

/// The first row that is nearly as full as the usual row, which a title or a comment is not.
fn widest<'a>(records: Records<'a>, skipped: &[usize]) -> Option<Header<'a>> {
    let is_comment = |row: &Row<'_>| {
        row.1.first().is_none_or(|first| {
            first.starts_with("# ") || (first == "#" && row.2.delimiter == Delimiter::Spaces)
        })
    };
    let rows: Vec<Row<'a>> = first_rows(records, skipped)
        .filter(|row| !is_comment(row))
        .collect();
    let n_filled = |row: &Row<'_>| row.1.iter().filter(|field| !is_blank(field)).count();
    let mut widths: Vec<usize> = rows.iter().map(n_filled).collect();
    widths.sort_unstable();
    let usual = *widths.get(widths.len() / 2)?;
    // R and pandas leave the column of row names without a name.
    let is_full = |row: &Row<'_>| {
        n_filled(row) >= usual || (n_filled(row) + 1 == usual && (usual > 3 || row.1[0].is_empty()))
    };
    rows.into_iter().find(is_full).map(|row| header(row, 0))
}
