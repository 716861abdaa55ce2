//! Tables in a Word file: real tables with three rules, whose numbers meet at decimal tab stops.
//!
//! The file is WordprocessingML (ECMA-376), whose schema fixes the order of an element's properties.
//! The docx-rs crate does not keep to that order and cannot repeat a header, so the XML is written here.

use std::fmt::Write as _;
use std::io::{Cursor, Write as _};

use zip::write::SimpleFileOptions;
use zip::{DateTime, System, ZipWriter};

use super::Table;
use super::layout::{Alignment, Layout, Line, Shown};
use crate::report::escape;

// Lengths are in twips, twentieths of a point; sizes of type in half-points; rules in eighths of a point.
const TEXT_WIDTH: usize = 9026;
const CELL_MARGIN: usize = 60;
const CAPTION_SIZE: usize = 22;
const USUAL_SIZE: usize = 20;
const NOTE_SIZE: usize = 18;
const SMALLEST_SIZE: usize = 13;
const HEAVY_RULE: usize = 8;
const LIGHT_RULE: usize = 4;

/// A column of text wider than this many characters wraps.
const WIDEST_TEXT: usize = 34;

const BOLD: &str = "<w:b/>";
const ITALIC: &str = "<w:i/>";
const CODE: &str = r#"<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>"#;
const KEEP_WITH_NEXT: &str = "<w:keepNext/>";
const GAP_ABOVE: &str = r#"<w:spacing w:before="100"/>"#;
const INDENTED: &str = r#"<w:ind w:left="200"/>"#;
const CENTRED: &str = r#"<w:jc w:val="center"/>"#;

/// A4, with margins of an inch.
const PAGE: &str = r#"<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/></w:sectPr>"#;

/// The parts that are the same in every file.
const FIXED_PARTS: [(&str, &str); 7] = [
    ("[Content_Types].xml", include_str!("types.xml")),
    ("_rels/.rels", include_str!("package-rels.xml")),
    (
        "word/_rels/document.xml.rels",
        include_str!("document-rels.xml"),
    ),
    ("word/styles.xml", include_str!("styles.xml")),
    ("word/settings.xml", include_str!("settings.xml")),
    ("word/fontTable.xml", include_str!("fonts.xml")),
    ("word/theme/theme1.xml", include_str!("theme.xml")),
];

/// A Word file of these tables, one to a page. The same tables give the same bytes.
pub fn to_word<'a>(tables: impl IntoIterator<Item = &'a Table>) -> Vec<u8> {
    let mut body = String::new();
    for (at, table) in tables.into_iter().enumerate() {
        let writer = Writer::new(table.layout());
        let is_apa = table
            .style
            .as_ref()
            .is_some_and(|style| style.has_apa_titles);
        let new_page = if at > 0 { "<w:pageBreakBefore/>" } else { "" };
        body += &paragraph(
            &[KEEP_WITH_NEXT, new_page, r#"<w:spacing w:after="120"/>"#].concat(),
            &run(
                &table.caption,
                if is_apa { ITALIC } else { BOLD },
                CAPTION_SIZE,
            ),
        );
        body += &writer.table();
        let note = writer.layout.note.written(
            |text| run(text, "", NOTE_SIZE),
            |text| run(text, ITALIC, NOTE_SIZE),
        );
        body += &paragraph(
            r#"<w:spacing w:before="80"/>"#,
            &note.join("<w:r><w:br/></w:r>"),
        );
    }
    let document = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?><w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>{body}{PAGE}</w:body></w:document>"#
    );
    packed(&document).expect("memory takes every write")
}

fn packed(document: &str) -> zip::result::ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .last_modified_time(DateTime::default())
        .system(System::Dos);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in FIXED_PARTS
        .into_iter()
        .chain([("word/document.xml", document)])
    {
        archive.start_file(name, options)?;
        archive.write_all(xml.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}

/// The order of `properties` is: keeping, page break, tabs, spacing, indent, alignment, type.
fn paragraph(properties: &str, runs: &str) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>")
}

fn run(text: &str, face: &str, size: usize) -> String {
    format!(
        r#"<w:r>{}<w:t xml:space="preserve">{}</w:t></w:r>"#,
        font(face, size),
        escape::html(text)
    )
}

fn font(face: &str, size: usize) -> String {
    format!(r#"<w:rPr>{face}<w:sz w:val="{size}"/><w:szCs w:val="{size}"/></w:rPr>"#)
}

struct Writer {
    layout: Layout,
    size: usize,
    widths: Vec<usize>,
}

impl Writer {
    /// Takes the largest type in which the table fits, and spreads it over the width of the text.
    fn new(layout: Layout) -> Self {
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
            layout,
            size,
            widths,
        }
    }

    fn table(&self) -> String {
        let width: usize = self.widths.iter().sum();
        let mut xml = format!(
            r#"<w:tbl><w:tblPr><w:tblW w:w="{width}" w:type="dxa"/><w:tblLayout w:type="fixed"/><w:tblCellMar>"#
        );
        for (side, margin) in [
            ("top", 25),
            ("left", CELL_MARGIN),
            ("bottom", 25),
            ("right", CELL_MARGIN),
        ] {
            let _ = write!(xml, r#"<w:{side} w:w="{margin}" w:type="dxa"/>"#);
        }
        xml += "</w:tblCellMar></w:tblPr><w:tblGrid>";
        for width in &self.widths {
            let _ = write!(xml, r#"<w:gridCol w:w="{width}"/>"#);
        }
        xml += "</w:tblGrid>";
        let header = (0..self.layout.header.len()).map(|at| ("<w:tblHeader/>", self.headings(at)));
        let lines = (0..self.layout.lines.len()).map(|at| ("", self.line(at)));
        for (repeated, cells) in header.chain(lines) {
            let _ = write!(
                xml,
                "<w:tr><w:trPr><w:cantSplit/>{repeated}</w:trPr>{cells}</w:tr>"
            );
        }
        xml + "</w:tbl>"
    }

    /// The cells of one row of the header.
    fn headings(&self, at: usize) -> String {
        let layout = &self.layout;
        let cells = layout.header[at].iter().map(|heading| {
            let face = if heading.is_italic { ITALIC } else { "" };
            let align = if layout.is_flush_left(heading) {
                ""
            } else {
                CENTRED
            };
            let is_ruled = layout.is_span(at, heading) || at + 1 == layout.header.len();
            let borders = borders([
                (at == 0).then_some(HEAVY_RULE),
                is_ruled.then_some(LIGHT_RULE),
            ]);
            self.cell(
                heading.first,
                heading.columns,
                &(borders + r#"<w:vAlign w:val="bottom"/>"#),
                &self.paragraph(&[KEEP_WITH_NEXT, align], &heading.text, face),
            )
        });
        cells.collect()
    }

    /// The cells of one row of the body.
    fn line(&self, at: usize) -> String {
        let is_last = at + 1 == self.layout.lines.len();
        let borders = borders([None, is_last.then_some(HEAVY_RULE)]);
        match &self.layout.lines[at] {
            Line::Heading(text) => {
                let paragraph = self.paragraph(&[KEEP_WITH_NEXT, GAP_ABOVE], text, ITALIC);
                self.cell(0, self.widths.len(), &borders, &paragraph)
            }
            Line::Cells {
                cells,
                indented,
                after_gap,
                ..
            } => (cells.iter().enumerate())
                .map(|(column, shown)| {
                    let tabs = self.decimal_stop(shown, column).unwrap_or_default();
                    let is_centred =
                        tabs.is_empty() && self.layout.columns[column] != Alignment::Left;
                    let properties = [
                        tabs.as_str(),
                        if *after_gap { GAP_ABOVE } else { "" },
                        if *indented && column == 0 {
                            INDENTED
                        } else {
                            ""
                        },
                        if is_centred { CENTRED } else { "" },
                    ];
                    let text = format!("{}{}", shown.text, shown.suffix());
                    let face = if shown.is_code { CODE } else { "" };
                    self.cell(
                        column,
                        1,
                        &borders,
                        &self.paragraph(&properties, &text, face),
                    )
                })
                .collect(),
        }
    }

    /// In a table's cell, Word moves a number to a decimal stop without a tab character.
    fn decimal_stop(&self, shown: &Shown, column: usize) -> Option<String> {
        let Alignment::Point { before, after } = self.layout.columns[column] else {
            return None;
        };
        let digit = digit_width(self.size);
        let spare = self.widths[column].saturating_sub(2 * CELL_MARGIN + (before + after) * digit);
        let position = spare / 2 + before * digit + digit / 4;
        (shown.point.is_some() && !shown.is_interval)
            .then(|| format!(r#"<w:tabs><w:tab w:val="decimal" w:pos="{position}"/></w:tabs>"#))
    }

    /// The paragraph's own mark has the table's size too, or an empty cell would heighten its row.
    fn paragraph(&self, properties: &[&str], text: &str, face: &str) -> String {
        paragraph(
            &(properties.concat() + &font("", self.size)),
            &run(text, face, self.size),
        )
    }

    fn cell(&self, first: usize, columns: usize, properties: &str, paragraph: &str) -> String {
        let width: usize = self.widths[first..][..columns].iter().sum();
        format!(
            r#"<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/><w:gridSpan w:val="{columns}"/>{properties}</w:tcPr>{paragraph}</w:tc>"#
        )
    }
}

/// The rules above and below a cell.
fn borders(rules: [Option<usize>; 2]) -> String {
    let sides = ["top", "bottom"].into_iter().zip(rules);
    let sides: String = sides
        .filter_map(|(side, size)| {
            Some(format!(
                r#"<w:{side} w:val="single" w:sz="{}" w:space="0" w:color="000000"/>"#,
                size?
            ))
        })
        .collect();
    format!("<w:tcBorders>{sides}</w:tcBorders>")
}

/// A digit of Times is half as wide as the type is high.
fn digit_width(size: usize) -> usize {
    5 * size
}
