//! What calamine does not report of a workbook's XML.

use std::error::Error;
use std::io::{BufReader, Cursor};

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

type Parsed<T> = Result<T, Box<dyn Error>>;

/// Visits the opening tag of each element in one part of an archive.
fn visit_tags(
    archive: &[u8],
    part: &str,
    mut visit: impl FnMut(&BytesStart<'_>) -> Parsed<()>,
) -> Parsed<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(archive))?;
    let mut reader = Reader::from_reader(BufReader::new(archive.by_name(part)?));
    let mut buffer = Vec::new();
    loop {
        match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) | Event::Empty(tag) => visit(&tag)?,
            Event::Eof => return Ok(()),
            _ => {}
        }
        buffer.clear();
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Parsed<Option<String>> {
    Ok(match tag.try_get_attribute(name)? {
        Some(found) => Some(found.normalized_value(XmlVersion::Implicit1_0)?.into()),
        None => None,
    })
}

/// Whether an `.xlsx` file asks to be calculated when it is opened, as those that scripts write do.
pub(super) fn awaits_calculation(archive: &[u8]) -> bool {
    let mut awaits = false;
    let visited = visit_tags(archive, "xl/workbook.xml", |tag| {
        if tag.local_name().as_ref() == "calcPr" {
            let value = attribute(tag, "fullCalcOnLoad")?;
            awaits = matches!(value.as_deref(), Some("1" | "true"));
        }
        Ok(())
    });
    // A workbook that keeps this part elsewhere was not written by a spreadsheet.
    awaits || visited.is_err()
}

/// The merged ranges of a sheet of an `.ods` file.
pub(super) fn spanned_ranges(archive: &[u8], sheet: &str) -> Parsed<Vec<Dimensions>> {
    let mut ranges = Vec::new();
    let (mut is_wanted, mut rows, mut column) = (false, 0..0u32, 0u32);
    visit_tags(archive, "content.xml", |tag| {
        let count = |name: &str| -> Parsed<u32> {
            let stated = attribute(tag, name)?.map(|text| text.parse());
            Ok(stated.transpose()?.unwrap_or(1).max(1))
        };
        match tag.name().as_ref() {
            "table:table" => {
                is_wanted = attribute(tag, "table:name")?.as_deref() == Some(sheet);
                rows = 0..0;
            }
            "table:table-row" if is_wanted => {
                rows = rows.end
                    ..rows
                        .end
                        .saturating_add(count("table:number-rows-repeated")?);
                column = 0;
            }
            "table:table-cell" | "table:covered-table-cell" if is_wanted => {
                let below = count("table:number-rows-spanned")? - 1;
                let beside = count("table:number-columns-spanned")? - 1;
                // Repeated rows are alike, so what spans in one spans in them all.
                let last_row = rows.end.saturating_sub(1).saturating_add(below);
                if below > 0 || beside > 0 {
                    let end = (last_row, column.saturating_add(beside));
                    ranges.push(Dimensions::new((rows.start, column), end));
                }
                column = column.saturating_add(count("table:number-columns-repeated")?);
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(ranges)
}
