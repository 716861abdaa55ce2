//! A table in HTML. `templates/style.css` draws its rules and lines up its numbers.

use std::fmt::Write;

use super::Table;
use super::layout::{Alignment, Line, Shown};
use crate::report::escape;

impl Table {
    /// The table and its notes, without the caption.
    pub fn to_html(&self) -> String {
        let layout = self.layout();
        let size = match self.columns.len() {
            ..=2 => "narrow",
            3..=4 if !self.joins_errors => "medium",
            3..=4 => "full",
            5..=9 if layout.is_wide() => "full dense",
            5..=9 => "full",
            _ => "full dense",
        };
        let mut out =
            format!("<div class=\"scroll\" tabindex=\"0\"><table class=\"{size}\">\n<thead>\n");
        for (at, row) in layout.header.iter().enumerate() {
            out += "<tr>";
            for heading in row {
                let attributes = if layout.is_span(at, heading) {
                    format!(" class=\"span\" colspan=\"{}\"", heading.columns)
                } else if layout.is_flush_left(heading) {
                    " class=\"text\"".into()
                } else {
                    String::new()
                };
                let text = escape::html(&heading.text);
                let text = if heading.is_italic {
                    format!("<i>{text}</i>")
                } else {
                    text
                };
                let _ = write!(out, "<th scope=\"col\"{attributes}>{text}</th>");
            }
            out += "</tr>\n";
        }
        out += "</thead>\n<tbody>\n";
        for (row, line) in layout.lines.iter().enumerate() {
            match line {
                Line::Heading(text) => {
                    let (span, text) = (self.columns.len(), escape::html(text));
                    let _ = write!(
                        out,
                        "<tr class=\"group\"><th colspan=\"{span}\">{text}</th>"
                    );
                }
                Line::Cells {
                    cells,
                    indented,
                    after_gap,
                    beneath,
                } => {
                    out += match (indented, after_gap) {
                        _ if *beneath => "<tr class=\"beneath\">",
                        (true, _) => "<tr class=\"in\">",
                        (_, true) => "<tr class=\"gap\">",
                        _ => "<tr>",
                    };
                    for (at, (shown, alignment)) in cells.iter().zip(&layout.columns).enumerate() {
                        let content = content(shown, *alignment);
                        let _ = match alignment {
                            Alignment::Point { .. } => write!(out, "<td>{content}</td>"),
                            // A label spans the lines of its estimate, so that it wraps beside them.
                            _ if at == 0 => match layout.height(row) {
                                _ if *beneath => Ok(()),
                                1 => write!(out, "<th scope=\"row\">{content}</th>"),
                                rows => write!(
                                    out,
                                    "<th scope=\"row\" rowspan=\"{rows}\">{content}</th>"
                                ),
                            },
                            _ => write!(out, "<td class=\"text\">{content}</td>"),
                        };
                    }
                }
            }
            out += "</tr>\n";
        }
        out += "</tbody>\n</table></div>\n";
        let italic = |text: &str| format!("<em>{text}</em>");
        for paragraph in layout.note.written(escape::html, italic) {
            let _ = writeln!(out, "<p class=\"note\">{paragraph}</p>");
        }
        out
    }
}

fn content(shown: &Shown, alignment: Alignment) -> String {
    match (shown.halves(), alignment) {
        (Some((head, tail)), Alignment::Point { before, after }) => format!(
            "<span style=\"width:{before}ch\">{}</span><span style=\"width:{after}ch\">{}{}</span>",
            escape::html(head),
            escape::html(tail).replace(' ', "\u{a0}"),
            shown.suffix()
        ),
        _ if shown.is_code => format!("<code>{}</code>", escape::html(&shown.text)),
        _ if shown.is_italic => format!("<i>{}</i>", escape::html(&shown.text)),
        _ => escape::html(&shown.text),
    }
}
