//! Two real data sets, in every combination of the ways that people and spreadsheets save text.

use std::path::Path;

use encoding_rs::WINDOWS_1252;

use crate::text::{gzip, utf16};
use crate::{load_files, values};

/// Joins the cells of a row.
const LAYOUTS: [fn(&[String]) -> String; 6] = [
    |cells| Vec::from_iter(cells.iter().map(|cell| format!("\"{cell}\""))).join(","),
    |cells| cells.join(";"),
    |cells| format!(";{};;", cells.join(" ; ")),
    |cells| cells.join("\t"),
    |cells| cells.join("|"),
    |cells| cells.iter().map(|cell| format!("{cell:>12}")).collect(),
];

const ENCODINGS: [fn(&str) -> Vec<u8>; 5] = [
    |text| text.into(),
    |text| format!("\u{feff}{text}").into(),
    |text| utf16(&format!("\u{feff}{text}")),
    |text| WINDOWS_1252.encode(text).0.into(),
    |text| gzip(text.as_bytes()),
];

fn assert_never_misread(name: &str, formula: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("analyses/data")
        .join(name);
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_path(file)
        .unwrap();
    let rows: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();
    let cell = |text: &str| {
        text.parse::<f64>()
            .map_or(text.to_owned(), |number| number.to_string())
    };
    let column = |k: usize| Vec::from_iter(rows[1..].iter().map(|row| cell(&row[k]))).join(" ");
    let expected = Vec::from_iter((0..rows[0].len()).map(column));

    for (layout, mark) in LAYOUTS
        .iter()
        .flat_map(|layout| [(layout, "."), (layout, ",")])
    {
        let line = |row: &Vec<String>| {
            layout(&Vec::from_iter(
                row.iter().map(|cell| cell.replace('.', mark)),
            ))
        };
        let lines = Vec::from_iter(rows.iter().map(line));
        for title in ["", "Mesures de l'été, 2020\n\n"] {
            for line_end in ["\n", "\r\n", "\r"] {
                let text = format!("{title}{}\n\n", lines.join("\n")).replace('\n', line_end);
                for (encoding, encode) in ENCODINGS.iter().enumerate() {
                    let context = format!("encoding {encoding} of {text:.90}");
                    let table = load_files(&[&encode(&text)], "", formula)
                        .expect(&context)
                        .table;
                    for (name, expected) in rows[0].iter().zip(&expected) {
                        assert_eq!(&values(&table, name), expected, "{context}");
                    }
                }
            }
        }
    }
}

#[test]
fn sleepstudy_is_never_misread() {
    assert_never_misread("sleepstudy.csv", "Reaction ~ Days + (Days | Subject)");
}

#[test]
fn co2_is_never_misread() {
    assert_never_misread("co2.csv", "uptake ~ Type * Treatment + conc + (1 | Plant)");
}
