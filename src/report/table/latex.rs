//! A table in LaTeX: booktabs for the rules, and dcolumn for the decimal points.

use std::fmt::Write;

use super::Table;
use super::layout::{Alignment, Layout, Line, Shown};
use crate::report::escape;

/// A column of text wider than this many characters wraps.
const WIDEST_TEXT: usize = 45;

impl Table {
    /// A `table` with the label `tab:LABEL`, or a `longtable` if it is taller than a page.
    pub fn to_latex(&self, label: &str) -> String {
        let layout = self.layout();
        let columns: String = (0..self.columns.len())
            .map(|at| column(&layout, at))
            .collect();
        let caption = format!(
            "\\caption{{{}}}\\label{{tab:{label}}}",
            escape::latex(&self.caption)
        );
        let (header, body) = (header(&layout), body(&layout));
        let note = match layout.note.is_empty() {
            true => String::new(),
            false => format!(
                "\\par\\smallskip\\noindent{{\\footnotesize\\emph{{Note.}} {}\\par}}\n",
                escape::latex(&layout.note)
            ),
        };
        let needs = "% Needs \\usepackage{booktabs, dcolumn, graphicx, longtable}.";
        if layout.is_tall() {
            return format!(
                "{needs}\n\\begingroup\\footnotesize\\setlength{{\\tabcolsep}}{{4pt}}\n\\begin{{longtable}}{{{columns}}}\n\
                 {caption}\\\\\n{header}\\endfirsthead\n{header}\\endhead\n{body}\\end{{longtable}}\n{note}\\endgroup\\bigskip\n"
            );
        }
        // The note is as wide as the table, and a table wider than the text is scaled to fit.
        format!(
            "{needs}\n\\begin{{table}}[htbp]\n\\centering\n{caption}\n\\smallskip\\small\n\
             \\sbox0{{\\begin{{tabular}}{{{columns}}}\n{header}{body}\\end{{tabular}}}}%\n\
             \\begin{{minipage}}{{\\ifdim\\wd0>\\linewidth \\linewidth\\else\\ifdim\\wd0<.6\\linewidth .6\\linewidth\\else\\wd0\\fi\\fi}}\n\
             \\centerline{{\\ifdim\\wd0>\\linewidth\\resizebox{{\\linewidth}}{{!}}{{\\usebox0}}\\else\\usebox0\\fi}}\n\
             {note}\\end{{minipage}}\n\\end{{table}}\n"
        )
    }
}

fn column(layout: &Layout, at: usize) -> String {
    match layout.columns[at] {
        Alignment::Left if layout.width(at) > WIDEST_TEXT => {
            ">{\\raggedright\\arraybackslash}p{.4\\linewidth}".into()
        }
        Alignment::Left => "l".into(),
        Alignment::Point { .. } if layout.holds_only_intervals(at) => "c".into(),
        Alignment::Point { before, after } => {
            format!("D{{.}}{{.}}{{{before}.{}}}", after.saturating_sub(1))
        }
    }
}

fn header(layout: &Layout) -> String {
    let mut out = String::from("\\toprule\n");
    for (at, row) in layout.header.iter().enumerate() {
        let headings = row.iter().map(|heading| {
            let text = escape::latex(&heading.text);
            let text = if heading.is_italic {
                format!("\\emph{{{text}}}")
            } else {
                text
            };
            match layout.is_flush_left(heading) || text.is_empty() {
                true => text,
                false => format!("\\multicolumn{{{}}}{{c}}{{{text}}}", heading.columns),
            }
        });
        let _ = writeln!(out, "{} \\\\", headings.collect::<Vec<_>>().join(" & "));
        for heading in row.iter().filter(|heading| layout.is_span(at, heading)) {
            let _ = writeln!(
                out,
                "\\cmidrule(lr){{{}-{}}}",
                heading.first + 1,
                heading.first + heading.columns
            );
        }
    }
    out + "\\midrule\n"
}

fn body(layout: &Layout) -> String {
    let mut out = String::new();
    for (at, line) in layout.lines.iter().enumerate() {
        if at > 0
            && matches!(
                line,
                Line::Heading(_)
                    | Line::Cells {
                        after_gap: true,
                        ..
                    }
            )
        {
            out += "\\addlinespace\n";
        }
        let _ = match line {
            Line::Heading(text) => {
                writeln!(
                    out,
                    "\\multicolumn{{{}}}{{l}}{{\\emph{{{}}}}} \\\\",
                    layout.columns.len(),
                    escape::latex(text)
                )
            }
            Line::Cells {
                cells,
                indented,
                beneath,
                ..
            } => {
                let cells: Vec<String> = cells
                    .iter()
                    .enumerate()
                    .map(|(at, shown)| cell(layout, at, shown))
                    .collect();
                let indent = if *indented && !beneath { "\\quad " } else { "" };
                writeln!(out, "{indent}{} \\\\", cells.join(" & "))
            }
        };
    }
    out + "\\bottomrule\n"
}

fn cell(layout: &Layout, column: usize, shown: &Shown) -> String {
    let text = match shown.is_code {
        _ if shown.is_interval => format!("${}$", mathematics(&shown.text)),
        true => format!("\\texttt{{{}}}", escape::latex(&shown.text)),
        false => escape::latex(&shown.text),
    };
    if layout.columns[column] == Alignment::Left
        || layout.holds_only_intervals(column)
        || text.is_empty()
    {
        text
    } else if shown.is_interval || shown.point.is_none() {
        format!("\\multicolumn{{1}}{{c}}{{{text}}}")
    } else if shown.stars > 0 {
        format!("{}{{}}^{{{}}}", mathematics(&shown.text), shown.star_text())
    } else {
        mathematics(&shown.text)
    }
}

/// A number or an interval, for math mode.
fn mathematics(number: &str) -> String {
    let mut out = String::new();
    let mut chars = number.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            ',' if chars.peek() != Some(&' ') => out += "{,}",
            '<' | '>' => out.extend(['{', c, '}']),
            '%' => out += "\\%",
            _ => out += &escape::latex_symbol(c).unwrap_or_else(|| c.to_string().into()),
        }
    }
    out
}
