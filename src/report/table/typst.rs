//! A table in Typst. All its text is in string literals, where no markup is read.

use std::fmt::Write;

use super::Table;
use super::layout::{Alignment, Layout, Line, Shown};
use crate::report::escape::typst as literal;

/// `point` gives the two halves of a number the room of so many digits, so that the points line up.
const DEFINITIONS: &str = "  set text(size: 0.9em, number-width: \"tabular\")
  set par(justify: false)
  let point(before, after, head, tail) = context {
    let digit = measure[0].width
    box(box(width: before * digit, align(right, box(width: measure(head).width, head)))
      + box(width: after * digit, align(left, box(width: measure(tail).width, tail))))
  }
";

/// The note is as wide as the table, and a table wider than the page is scaled to fit.
const PLACING: &str = "  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
";

impl Table {
    /// A figure with the label `<tab-LABEL>`, to `#include`.
    pub fn to_typst(&self, label: &str) -> String {
        let layout = self.layout();
        let mut out = String::new();
        if layout.is_tall() {
            out += "#show figure: set block(breakable: true)\n";
        }
        let _ = writeln!(
            out,
            "#figure(kind: table, caption: figure.caption(position: top, {}), {{",
            literal(&self.caption)
        );
        let aligns = layout.columns.iter().map(|column| match column {
            Alignment::Left => "left, ",
            Alignment::Point { .. } => "center, ",
        });
        let _ = write!(
            out,
            "{DEFINITIONS}  let body = table(\n    columns: {}, stroke: none, column-gutter: 0.4em, inset: 0.35em,\n    \
             align: ({}),\n{}{}    table.hline(stroke: 0.8pt),\n  )\n",
            layout.columns.len(),
            aligns.collect::<String>(),
            header(&layout),
            body(&layout)
        );
        let _ = match layout.note.is_empty() {
            true => writeln!(out, "  let note = none"),
            false => writeln!(
                out,
                "  let note = emph(\"Note. \") + {}",
                literal(&layout.note)
            ),
        };
        let _ = writeln!(
            out,
            "{PLACING}}}) #label({})",
            literal(&format!("tab-{label}"))
        );
        out
    }
}

fn header(layout: &Layout) -> String {
    let mut out = String::from("    table.header(\n      table.hline(stroke: 0.8pt),\n");
    for (at, row) in layout.header.iter().enumerate() {
        out += "     ";
        for heading in row {
            let text = literal(&heading.text);
            let _ = if layout.is_span(at, heading) {
                write!(
                    out,
                    " table.cell(colspan: {}, align: center, stroke: (bottom: 0.3pt), {text}),",
                    heading.columns
                )
            } else if heading.is_italic {
                write!(out, " emph({text}),")
            } else {
                write!(out, " {text},")
            };
        }
        out += "\n";
    }
    out + "      table.hline(stroke: 0.5pt),\n    ),\n"
}

fn body(layout: &Layout) -> String {
    let mut out = String::new();
    let width = layout.columns.len();
    for line in &layout.lines {
        let _ = match line {
            Line::Heading(text) => {
                writeln!(
                    out,
                    "    table.cell(colspan: {width}, inset: (top: 0.7em), emph({})),",
                    literal(text)
                )
            }
            Line::Cells {
                cells,
                indented,
                after_gap,
                ..
            } => {
                if *after_gap {
                    let _ = writeln!(out, "    table.cell(colspan: {width}, inset: 0.2em, none),");
                }
                let cells: Vec<String> = cells
                    .iter()
                    .zip(&layout.columns)
                    .map(|(shown, column)| cell(shown, *column))
                    .collect();
                writeln!(
                    out,
                    "    {}{},",
                    if *indented { "h(1em) + " } else { "" },
                    cells.join(", ")
                )
            }
        };
    }
    out
}

fn cell(shown: &Shown, alignment: Alignment) -> String {
    match (shown.halves(), alignment) {
        (Some((head, tail)), Alignment::Point { before, after }) => {
            format!(
                "point({before}, {after}, {}, {})",
                literal(head),
                literal(&format!("{tail}{}", shown.star_text()))
            )
        }
        _ if shown.is_code => format!("raw({})", literal(&shown.text)),
        _ => literal(&shown.text),
    }
}
