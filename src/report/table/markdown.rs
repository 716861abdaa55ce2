//! A table in GitHub's Markdown, which has no spans: a column's headings are joined.

use super::Table;
use super::layout::{Alignment, Line, Shown};
use crate::report::escape;

impl Table {
    /// The table and its notes, without the caption.
    pub fn to_markdown(&self) -> String {
        let layout = self.layout();
        let own = layout.header.last().into_iter().flatten();
        let headings = self.columns.iter().zip(own).map(|(column, own)| {
            let spans = column.spans.iter().map(|it| layout.style.locale.text(it));
            let parts = spans.chain([own.text.clone()]).filter(|it| !it.is_empty());
            Vec::from_iter(parts).join(": ")
        });
        let mut out = line(headings.map(|heading| escape::markdown(&heading)));
        out += &line(layout.columns.iter().map(|alignment| match alignment {
            Alignment::Left => ":--".into(),
            Alignment::Point { .. } => "--:".into(),
        }));
        let mut in_group = false;
        for row in &layout.lines {
            // Markdown cannot indent, so an empty row ends a group.
            let was_in_group = std::mem::replace(
                &mut in_group,
                !matches!(
                    row,
                    Line::Cells {
                        indented: false,
                        ..
                    }
                ),
            );
            if was_in_group && !in_group {
                out += &line(self.columns.iter().map(|_| String::new()));
            }
            out += &match row {
                Line::Cells { cells, .. } => line(cells.iter().map(cell)),
                Line::Heading(text) => line((0..self.columns.len()).map(|column| match column {
                    0 => format!("**{}**", escape::markdown(text.trim())),
                    _ => String::new(),
                })),
            };
        }
        let italic = |text: &str| format!("*{text}*");
        for paragraph in layout.note.written(escape::markdown, italic) {
            out += &format!("\n{paragraph}\n");
        }
        out
    }
}

fn line(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
}

fn cell(shown: &Shown) -> String {
    match shown.point {
        Some(_) => shown.text.replace("<0", "&lt;0") + &shown.suffix().replace('*', "\\*"),
        // A bar ends the cell even inside backticks, and a backslash before it would undo its escape.
        None if shown.is_code && !shown.text.contains('\\') => {
            escape::markdown_code(&shown.text).replace('|', "\\|")
        }
        None => escape::markdown(&shown.text),
    }
}
