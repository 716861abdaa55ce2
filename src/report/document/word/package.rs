//! The parts of a Word file, and the zip archive that holds them.

use std::fmt::Write as _;
use std::io::{Cursor, Write as _};

use zip::write::SimpleFileOptions;
use zip::{DateTime, System, ZipWriter};

use super::Writer;
use crate::spec::Paper;

const NAMESPACES: &str = r#"xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture""#;

/// The lines that Word draws over the footnotes.
const SEPARATORS: &str = r#"<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote><w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>"#;

const FOOTER: &str = r#"<w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr><w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p>"#;

/// In twips, twentieths of a point: an inch.
const MARGIN: usize = 1440;

fn page_size(paper: Paper) -> (usize, usize) {
    match paper {
        Paper::A4 => (11906, 16838),
        Paper::Letter => (12240, 15840),
    }
}

/// The width and the height of the text, in twips.
pub(super) fn text_size(paper: Paper) -> (usize, usize) {
    let (width, height) = page_size(paper);
    (width - 2 * MARGIN, height - 2 * MARGIN)
}

impl Writer<'_> {
    pub(super) fn packed(self, body: &str) -> zip::result::ZipResult<Vec<u8>> {
        let style = self.document.style;
        let (width, height) = page_size(style.paper);
        let body = format!(
            r#"<w:body>{body}<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="{width}" w:h="{height}"/><w:pgMar w:top="{MARGIN}" w:right="{MARGIN}" w:bottom="{MARGIN}" w:left="{MARGIN}" w:header="720" w:footer="720" w:gutter="0"/></w:sectPr></w:body>"#
        );
        let images: String = (1..=self.images.len())
            .map(|n| format!(r#"<Relationship Id="image{n}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/image" Target="media/image{n}.png"/>"#))
            .collect();
        let relationships = include_str!("document-rels.xml").replace("<!-- images -->", &images);
        let styles = include_str!("styles.xml").replace("en-GB", style.locale.language());
        let footnotes = SEPARATORS.to_owned() + &self.footnotes.concat();
        let parts = [
            ("[Content_Types].xml", include_str!("types.xml")),
            ("_rels/.rels", include_str!("package-rels.xml")),
            ("word/_rels/document.xml.rels", &relationships),
            ("word/styles.xml", &styles),
            ("word/settings.xml", include_str!("settings.xml")),
            ("word/fontTable.xml", include_str!("fonts.xml")),
            ("word/theme/theme1.xml", include_str!("theme.xml")),
            ("word/numbering.xml", &part("numbering", &self.numbering())),
            ("word/footnotes.xml", &part("footnotes", &footnotes)),
            ("word/footer.xml", &part("ftr", FOOTER)),
            ("word/document.xml", &part("document", &body)),
        ];

        let options = SimpleFileOptions::default()
            .last_modified_time(DateTime::default())
            .system(System::Dos);
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, xml) in parts {
            archive.start_file(name, options)?;
            archive.write_all(xml.as_bytes())?;
        }
        for (png, number) in self.images.iter().zip(1..) {
            archive.start_file(format!("word/media/image{number}.png"), options)?;
            archive.write_all(png)?;
        }
        Ok(archive.finish()?.into_inner())
    }

    /// Each list has a definition of its own, so that it starts at its own number.
    fn numbering(&self) -> String {
        let (mut definitions, mut uses) = (String::new(), String::new());
        for ((first, indent), id) in self.lists.iter().zip(1..) {
            let (form, text) = first.map_or(("bullet", "•"), |_| ("decimal", "%1."));
            let first = first.unwrap_or(1);
            let _ = write!(
                definitions,
                r#"<w:abstractNum w:abstractNumId="{id}"><w:lvl w:ilvl="0"><w:start w:val="{first}"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/><w:pPr><w:ind w:left="{indent}" w:hanging="360"/></w:pPr></w:lvl></w:abstractNum>"#
            );
            let _ = write!(
                uses,
                r#"<w:num w:numId="{id}"><w:abstractNumId w:val="{id}"/></w:num>"#
            );
        }
        definitions + &uses
    }
}

fn part(root: &str, inner: &str) -> String {
    format!(r#"<?xml version="1.0" encoding="UTF-8"?><w:{root} {NAMESPACES}>{inner}</w:{root}>"#)
}
