//! What every writer needs: cells as text, split where they align, and headings with their spans.

use unicode_width::UnicodeWidthStr;

use super::{Cell, Row, Table};
use crate::report::escape::one_line;
use crate::report::number::Style;

const SYMBOLS: [&str; 9] = ["M", "SD", "SE", "n", "t", "z", "F", "df", "p"];

/// The most lines that a page holds, with a caption and a note.
const LINES_ON_A_PAGE: usize = 42;

/// A table, ready to write.
pub(super) struct Layout {
    /// The rows of headings, from the top.
    pub(super) header: Vec<Vec<Heading>>,
    pub(super) lines: Vec<Line>,
    pub(super) columns: Vec<Alignment>,
    /// The notes as one paragraph.
    pub(super) note: String,
}

/// A heading over one column or several.
pub(super) struct Heading {
    pub(super) text: String,
    pub(super) first: usize,
    pub(super) columns: usize,
    pub(super) is_italic: bool,
}

pub(super) enum Line {
    Heading(String),
    Cells {
        cells: Vec<Shown>,
        /// Under a heading of rows.
        indented: bool,
        after_gap: bool,
        /// Belongs to the line above.
        beneath: bool,
    },
}

/// A cell as text.
#[derive(Default)]
pub(super) struct Shown {
    pub(super) text: String,
    pub(super) stars: usize,
    pub(super) is_code: bool,
    pub(super) is_interval: bool,
    /// The byte at which it lines up with its column: a decimal point, or an interval's comma.
    pub(super) point: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Alignment {
    Left,
    /// The most characters before the point, and from the point on.
    Point {
        before: usize,
        after: usize,
    },
}

impl Shown {
    /// The text before its point, and from it on.
    pub(super) fn halves(&self) -> Option<(&str, &str)> {
        self.point.map(|point| self.text.split_at(point))
    }

    pub(super) fn star_text(&self) -> String {
        "*".repeat(self.stars)
    }
}

impl Table {
    pub(super) fn layout(&self) -> Layout {
        let style = self.style.clone().unwrap_or_default();
        let width = self.columns.len();
        let holds = |column, test: fn(&Cell) -> bool| self.column(column).any(test);
        let has_numbers: Vec<bool> = (0..width)
            .map(|column| holds(column, |cell| matches!(cell, Cell::Number(_))))
            .collect();

        let mut lines = Vec::new();
        let (mut indented, mut after_gap) = (false, false);
        for row in &self.rows {
            match row {
                Row::Gap => (indented, after_gap) = (false, !lines.is_empty()),
                Row::Heading(text) => {
                    lines.push(Line::Heading(one_line(text).into()));
                    (indented, after_gap) = (true, false);
                }
                Row::Cells(cells) | Row::Beneath(cells) => {
                    let beneath = matches!(row, Row::Beneath(_));
                    let cell = |at: usize| {
                        cells
                            .get(at)
                            .filter(|_| at > 0 || !beneath)
                            .unwrap_or(&Cell::Empty)
                    };
                    let cells = (0..width).map(|at| shown(cell(at), has_numbers[at], &style));
                    lines.push(Line::Cells {
                        cells: cells.collect(),
                        indented,
                        beneath,
                        after_gap: std::mem::take(&mut after_gap),
                    });
                }
            }
        }

        let mut notes = self.notes.clone();
        let starred = |cell: &Cell| matches!(cell, Cell::Number(n) if n.p_value.is_some());
        if !style.stars.is_empty() && (0..width).any(|column| holds(column, starred)) {
            notes.push(style.star_legend());
        }
        Layout {
            header: self.header(&style),
            columns: (0..width).map(|at| alignment(&lines, at)).collect(),
            lines,
            note: one_line(&notes.join(" ")).into(),
        }
    }

    fn header(&self, style: &Style) -> Vec<Vec<Heading>> {
        let depth = self.columns.iter().map(|c| c.spans.len()).max();
        // A column with fewer spans than others keeps them next to its own heading.
        let spans_down_to = |column: usize, above: usize| {
            let spans = &self.columns[column].spans;
            &spans[..spans.len().saturating_sub(above - 1)]
        };
        let mut rows = Vec::new();
        for above in (1..=depth.unwrap_or(0)).rev() {
            let mut row: Vec<Heading> = Vec::new();
            for column in 0..self.columns.len() {
                let spans = spans_down_to(column, above);
                match row.last_mut() {
                    Some(last)
                        if !spans.is_empty() && spans_down_to(last.first, above) == spans =>
                    {
                        last.columns += 1;
                    }
                    _ => row.push(Heading::over(column, spans.last().map_or("", |s| s))),
                }
            }
            rows.push(row);
        }
        let own = self.columns.iter().enumerate();
        let own = own.map(|(at, column)| Heading {
            is_italic: style.italic_symbols && SYMBOLS.contains(&column.heading.as_str()),
            ..Heading::over(at, &column.heading)
        });
        rows.push(own.collect());
        rows
    }
}

impl Heading {
    fn over(first: usize, text: &str) -> Self {
        Self {
            text: one_line(text).into(),
            first,
            columns: 1,
            is_italic: false,
        }
    }
}

impl Layout {
    /// Whether a heading in this row of the header spans others, and so has a rule under it.
    pub(super) fn is_span(&self, row: usize, heading: &Heading) -> bool {
        row + 1 < self.header.len() && !heading.text.is_empty()
    }

    /// Whether a heading is set flush left, as its column is.
    pub(super) fn is_flush_left(&self, heading: &Heading) -> bool {
        heading.columns == 1 && self.columns[heading.first] == Alignment::Left
    }

    /// Whether it must break across pages.
    pub(super) fn is_tall(&self) -> bool {
        self.lines.len() > LINES_ON_A_PAGE
    }

    /// Whether what lines up in a column is intervals, and not numbers.
    pub(super) fn holds_only_intervals(&self, column: usize) -> bool {
        let is_aligned_interval = |shown: &Shown| shown.is_interval && shown.point.is_some();
        self.lines.iter().any(
            |line| matches!(line, Line::Cells { cells, .. } if is_aligned_interval(&cells[column])),
        )
    }

    /// The characters that a column's cells and its own heading need.
    pub(super) fn width(&self, column: usize) -> usize {
        let cells = self.lines.iter().map(|line| match line {
            Line::Cells {
                cells, indented, ..
            } => cells[column].text.width() + 2 * usize::from(*indented && column == 0),
            Line::Heading(_) => 0,
        });
        let heading = self.header.last().map(|row| row[column].text.width());
        let aligned = match self.columns[column] {
            Alignment::Left => 0,
            Alignment::Point { before, after } => before + after,
        };
        cells.chain(heading).fold(aligned, usize::max)
    }
}

fn shown(cell: &Cell, among_numbers: bool, style: &Style) -> Shown {
    let text = one_line(&cell.show(style)).into_owned();
    let (point, stars) = match cell {
        Cell::Number(number) => (
            text.find(['.', ')', '%']).or(Some(text.len())),
            number.p_value.map_or(0, |p| style.star_count(p)),
        ),
        Cell::Interval(..) if !among_numbers => (text.find(", "), 0),
        _ => (None, 0),
    };
    Shown {
        is_code: matches!(cell, Cell::Code(_)),
        is_interval: matches!(cell, Cell::Interval(..)),
        text,
        stars,
        point,
    }
}

/// In the widths of a digit, which some signs exceed.
fn room(text: &str) -> usize {
    text.width() + text.matches(['<', '>', '%', '∞']).count()
}

fn alignment(lines: &[Line], column: usize) -> Alignment {
    let mut alignment = Alignment::Left;
    for line in lines {
        if let Line::Cells { cells, .. } = line
            && let Some((head, tail)) = cells[column].halves()
        {
            let (mut before, mut after) = (room(head), room(tail) + cells[column].stars);
            if let Alignment::Point {
                before: b,
                after: a,
            } = alignment
            {
                (before, after) = (before.max(b), after.max(a));
            }
            alignment = Alignment::Point { before, after };
        }
    }
    alignment
}
