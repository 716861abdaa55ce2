//! A table in GitHub's Markdown, which has no spans: a column's headings are joined.

use super::Table;
use super::layout::{Alignment, Line, Shown};
use crate::report::escape;

impl Table {
    /// The table and its notes, without the caption.
    pub fn to_markdown(&self) -> String {
        let layout = self.layout();
        let headings = self.columns.iter().map(|c| c.flat_heading());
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
        if !layout.note.is_empty() {
            out += &format!("\n*Note.* {}\n", escape::markdown(&layout.note));
        }
        out
    }
}

fn line(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
}

fn cell(shown: &Shown) -> String {
    match shown.point {
        Some(_) => shown.text.replace("<0", "&lt;0") + &"\\*".repeat(shown.stars),
        // A bar ends the cell even inside backticks, and a backslash before it would undo its escape.
        None if shown.is_code && !shown.text.contains('\\') => {
            escape::markdown_code(&shown.text).replace('|', "\\|")
        }
        None => escape::markdown(&shown.text),
    }
}
