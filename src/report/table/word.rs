//! Tables in a Word file: real tables with three rules, whose numbers meet at decimal tab stops.

use std::cell::Cell;
use std::io::Cursor;

use docx_rs::{
    AlignmentType, Docx, LineSpacing, PageMargin, Paragraph, Run, RunFonts, Tab, TabValueType,
    TableCell, TableCellBorder, TableCellBorderPosition, TableCellBorders, TableCellMargins,
    TableLayoutType, TableRow, VAlignType, WidthType,
};

use super::Table;
use super::layout::{Alignment, Layout, Line, Shown};
use crate::report::escape::one_line;

// Lengths are in twips, twentieths of a point; sizes of type in half-points; rules in eighths of a point.
const PAGE_MARGIN: i32 = 1440;
const TEXT_WIDTH: usize = 9026;
const CELL_MARGIN: usize = 60;
const INDENT: i32 = 200;
const USUAL_SIZE: usize = 20;
const SMALLEST_SIZE: usize = 13;
const HEAVY_RULE: usize = 8;
const LIGHT_RULE: usize = 4;

/// A column of text wider than this many characters wraps.
const WIDEST_TEXT: usize = 34;

/// A Word file of these tables, one to a page. The same tables give the same bytes.
pub fn to_word<'a>(tables: impl IntoIterator<Item = &'a Table>) -> Vec<u8> {
    let paragraphs = Cell::new(0);
    let margins = PageMargin::new()
        .top(PAGE_MARGIN)
        .bottom(PAGE_MARGIN)
        .left(PAGE_MARGIN)
        .right(PAGE_MARGIN);
    let mut document = Docx::new()
        .page_margin(margins)
        .default_fonts(face("Times New Roman"));
    for (at, table) in tables.into_iter().enumerate() {
        let writer = Writer::new(table.layout(), &paragraphs);
        let caption = Run::new().add_text(one_line(&table.caption)).size(22);
        let is_apa = table
            .style
            .as_ref()
            .is_some_and(|style| style.italic_symbols);
        let caption = Paragraph::new()
            .add_run(if is_apa {
                caption.italic()
            } else {
                caption.bold()
            })
            .keep_next(true)
            .page_break_before(at > 0)
            .line_spacing(LineSpacing::new().after(120));
        let mut note = Paragraph::new().line_spacing(LineSpacing::new().before(80));
        if !writer.layout.note.is_empty() {
            note = note
                .add_run(Run::new().add_text("Note. ").italic().size(18))
                .add_run(Run::new().add_text(&writer.layout.note).size(18));
        }
        document = document
            .add_paragraph(writer.numbered(caption))
            .add_table(writer.table())
            .add_paragraph(writer.numbered(note));
    }
    let mut bytes = Cursor::new(Vec::new());
    document
        .build()
        .pack(&mut bytes)
        .expect("memory takes every write");
    bytes.into_inner()
}

fn face(name: &str) -> RunFonts {
    RunFonts::new().ascii(name).hi_ansi(name)
}

struct Writer<'a> {
    /// How many the file has so far.
    paragraphs: &'a Cell<u32>,
    layout: Layout,
    size: usize,
    widths: Vec<usize>,
}

impl<'a> Writer<'a> {
    /// Takes the largest type in which the table fits, and spreads it over the width of the text.
    fn new(layout: Layout, paragraphs: &'a Cell<u32>) -> Self {
        let widths_at = |size: usize| -> Vec<usize> {
            let characters =
                (0..layout.columns.len()).map(|at| layout.width(at).min(WIDEST_TEXT) + 1);
            characters
                .map(|n| n * digit_width(size) + 2 * CELL_MARGIN)
                .collect()
        };
        let fits = |size: &usize| widths_at(*size).iter().sum::<usize>() <= TEXT_WIDTH;
        let size = (SMALLEST_SIZE..=USUAL_SIZE)
            .rev()
            .find(fits)
            .unwrap_or(SMALLEST_SIZE);
        let natural = widths_at(size);
        let total: usize = natural.iter().sum();
        let widths = natural
            .iter()
            .map(|width| width * TEXT_WIDTH / total)
            .collect();
        Self {
            paragraphs,
            layout,
            size,
            widths,
        }
    }

    fn table(&self) -> docx_rs::Table {
        let layout = &self.layout;
        let mut rows = Vec::new();
        for (at, row) in layout.header.iter().enumerate() {
            let cells = row.iter().map(|heading| {
                let run = self.run(&heading.text);
                let align = if layout.is_flush_left(heading) {
                    AlignmentType::Left
                } else {
                    AlignmentType::Center
                };
                let paragraph =
                    Paragraph::new().add_run(if heading.is_italic { run.italic() } else { run });
                let is_ruled = layout.is_span(at, heading) || at + 1 == layout.header.len();
                let rules = [
                    (at == 0).then_some(HEAVY_RULE),
                    is_ruled.then_some(LIGHT_RULE),
                ];
                self.cell(
                    paragraph.align(align),
                    heading.first,
                    heading.columns,
                    rules,
                )
            });
            rows.push(TableRow::new(
                cells
                    .map(|cell| cell.vertical_align(VAlignType::Bottom))
                    .collect(),
            ));
        }
        for (at, line) in layout.lines.iter().enumerate() {
            let rules = [None, (at + 1 == layout.lines.len()).then_some(HEAVY_RULE)];
            let spaced =
                |paragraph: Paragraph| paragraph.line_spacing(LineSpacing::new().before(100));
            rows.push(TableRow::new(match line {
                Line::Heading(text) => {
                    let paragraph = Paragraph::new()
                        .add_run(self.run(text).italic())
                        .keep_next(true);
                    vec![self.cell(spaced(paragraph), 0, self.widths.len(), rules)]
                }
                Line::Cells {
                    cells,
                    indented,
                    after_gap,
                    ..
                } => (cells.iter().enumerate())
                    .map(|(column, shown)| {
                        let mut paragraph = self.paragraph(shown, column);
                        if *indented && column == 0 {
                            paragraph = paragraph.indent(Some(INDENT), None, None, None);
                        }
                        self.cell(
                            if *after_gap {
                                spaced(paragraph)
                            } else {
                                paragraph
                            },
                            column,
                            1,
                            rules,
                        )
                    })
                    .collect(),
            }));
        }
        docx_rs::Table::without_borders(rows.into_iter().map(TableRow::cant_split).collect())
            .set_grid(self.widths.clone())
            .width(self.widths.iter().sum(), WidthType::Dxa)
            .layout(TableLayoutType::Fixed)
            .margins(TableCellMargins::new().margin(25, CELL_MARGIN, 25, CELL_MARGIN))
    }

    fn paragraph(&self, shown: &Shown, column: usize) -> Paragraph {
        let run = self.run(&format!("{}{}", shown.text, shown.star_text()));
        let run = if shown.is_code {
            run.fonts(face("Courier New"))
        } else {
            run
        };
        let paragraph = Paragraph::new().size(self.size).add_run(run);
        match self.layout.columns[column] {
            Alignment::Left => paragraph,
            // In a table's cell, Word moves a number to a decimal stop without a tab character.
            Alignment::Point { before, after } if shown.point.is_some() && !shown.is_interval => {
                let digit = digit_width(self.size);
                let spare =
                    self.widths[column].saturating_sub(2 * CELL_MARGIN + (before + after) * digit);
                paragraph.add_tab(
                    Tab::new()
                        .val(TabValueType::Decimal)
                        .pos(spare / 2 + before * digit + digit / 4),
                )
            }
            Alignment::Point { .. } => paragraph.align(AlignmentType::Center),
        }
    }

    /// The crate's own numbers come from a counter of the thread, which other files have moved.
    fn numbered(&self, paragraph: Paragraph) -> Paragraph {
        self.paragraphs.update(|count| count + 1);
        paragraph.id(format!("{:08x}", self.paragraphs.get()))
    }

    fn run(&self, text: &str) -> Run {
        Run::new().add_text(text).size(self.size)
    }

    /// `rules` are those above and below.
    fn cell(
        &self,
        paragraph: Paragraph,
        first: usize,
        columns: usize,
        rules: [Option<usize>; 2],
    ) -> TableCell {
        let sides = [
            TableCellBorderPosition::Top,
            TableCellBorderPosition::Bottom,
        ];
        let rules = sides
            .into_iter()
            .zip(rules)
            .filter_map(|(side, size)| Some(TableCellBorder::new(side).size(size?)));
        TableCell::new()
            .add_paragraph(self.numbered(paragraph))
            .grid_span(columns)
            .width(self.widths[first..][..columns].iter().sum(), WidthType::Dxa)
            .set_borders(rules.fold(TableCellBorders::with_empty(), TableCellBorders::set))
    }
}

/// A digit of Times is half as wide as the type is high.
fn digit_width(size: usize) -> usize {
    5 * size
}
