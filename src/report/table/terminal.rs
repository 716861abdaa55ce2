//! A table in fixed-width text.

use unicode_width::UnicodeWidthStr;

use super::Table;
use super::layout::{Alignment, Line, Shown};
use super::note::OPENING;
use crate::report::escape::one_line;

const BETWEEN: &str = "  ";

/// Notes wrap at the table's width, or at this many characters under a narrow one.
const NARROWEST_NOTE: usize = 72;

impl Table {
    /// The caption, the table and its notes.
    pub fn to_terminal(&self) -> String {
        let layout = self.layout();
        let mut widths: Vec<usize> = (0..self.columns.len()).map(|c| layout.width(c)).collect();
        let spanned = |widths: &[usize]| {
            widths.iter().sum::<usize>() + BETWEEN.len() * widths.len().saturating_sub(1)
        };
        for heading in layout.header.iter().flatten() {
            let room = spanned(&widths[heading.first..][..heading.columns]);
            widths[heading.first] += heading.text.width().saturating_sub(room);
        }
        let rule = "─".repeat(spanned(&widths));

        let mut lines = vec![one_line(&self.caption).into_owned(), rule.clone()];
        for row in &layout.header {
            let headings = row.iter().map(|heading| {
                let room = spanned(&widths[heading.first..][..heading.columns]);
                padded(&heading.text, room, layout.is_flush_left(heading))
            });
            lines.push(headings.collect::<Vec<_>>().join(BETWEEN));
        }
        lines.push(rule.clone());
        for line in &layout.lines {
            lines.push(match line {
                Line::Heading(text) => text.clone(),
                Line::Cells {
                    cells, indented, ..
                } => {
                    let cells = cells.iter().enumerate().map(|(at, shown)| {
                        let indent = if *indented && at == 0 { "  " } else { "" };
                        let text = format!("{indent}{}", aligned(shown, layout.columns[at]));
                        padded(&text, widths[at], layout.columns[at] == Alignment::Left)
                    });
                    cells.collect::<Vec<_>>().join(BETWEEN)
                }
            });
        }
        lines.push(rule);
        for paragraph in layout.note.written(str::to_owned, str::to_owned) {
            let paragraph = paragraph.strip_prefix(OPENING).unwrap_or(&paragraph);
            lines.extend(wrapped(paragraph, spanned(&widths).max(NARROWEST_NOTE)));
        }
        lines
            .iter()
            .flat_map(|line| [line.trim_end(), "\n"])
            .collect()
    }
}

fn aligned(shown: &Shown, alignment: Alignment) -> String {
    match (shown.halves(), alignment) {
        (Some((head, tail)), Alignment::Point { before, after }) => {
            format!(
                "{head:>before$}{:<after$}",
                format!("{tail}{}", shown.suffix())
            )
        }
        _ => shown.text.clone(),
    }
}

fn padded(text: &str, width: usize, flush_left: bool) -> String {
    let spare = width.saturating_sub(text.width());
    let left = if flush_left { 0 } else { spare.div_ceil(2) };
    format!("{}{text}{}", " ".repeat(left), " ".repeat(spare - left))
}

/// Breaks text at its spaces into lines of at most this width, where its words allow.
pub(in crate::report) fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.width() + 1 + word.width() <= width => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines
}
