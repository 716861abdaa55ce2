//! Excel, SPSS and Stata files. `files/make.py` wrote the sound ones.

use std::path::{Path, PathBuf};

use tierfit::Result;
use tierfit::internals::data::{Format, Loaded};

use crate::{assert_refused, levels, load_files, load_in, values};

const FORMULA: &str = "score ~ sex + trust + tested + (1 | school)";
const LABELLED: [&str; 4] = [
    "pupils.sav",
    "pupils.zsav",
    "pupils_114.dta",
    "pupils_118.dta",
];
const WORKBOOKS: [&str; 3] = ["pupils.xlsx", "pupils.xls", "pupils.ods"];

pub(crate) fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/files")
}

pub(crate) fn open(keys: &str, formula: &str) -> Result<Loaded> {
    load_in(&folder(), keys, formula)
}

#[test]
fn every_format_gives_the_same_values() {
    for name in LABELLED.into_iter().chain(WORKBOOKS) {
        let table = open(name, FORMULA).unwrap().table;
        assert_eq!(
            values(&table, "score"),
            "10.1 12.5 NA 9.25 14 11.75",
            "{name}"
        );
        assert_eq!(values(&table, "school"), "01 1 01 Åre Åre 1", "{name}");
        assert_eq!(table.column("tested").unwrap().kind(), "dates", "{name}");
        assert!(
            values(&table, "tested").starts_with("2020-03-01 2020-03-02 "),
            "{name}"
        );
    }
}

#[test]
fn labels_make_factors_and_missing_codes_are_missing() {
    for name in LABELLED {
        let table = open(name, FORMULA).unwrap().table;
        assert_eq!(values(&table, "sex"), "boy girl girl boy NA girl", "{name}");
        assert_eq!(levels(&table, "sex"), "girl boy", "{name}");
        assert!(table.grouping("sex").unwrap().declared);
        assert_eq!(values(&table, "trust"), "1 2 3 5 NA 4", "{name}");
        assert_eq!(
            [table.label("score"), table.label("trust")],
            [Some("Reading score"), None]
        );
    }
}

#[test]
fn a_labelled_level_answers_to_its_label_and_to_its_code() {
    for (keys, expected) in [
        ("steps: [filter: sex == 2]", "boy boy"),
        ("steps: [filter: sex == 'boy']", "boy boy"),
        ("missing: [girl]", "boy NA NA boy NA NA"),
        ("missing: {sex: 1}", "boy NA NA boy NA NA"),
    ] {
        let table = open(&format!("path: pupils.sav\n{keys}"), FORMULA)
            .unwrap()
            .table;
        assert_eq!(values(&table, "sex"), expected, "{keys}");
    }
    for order in ["[2, 1]", "[boy, girl]"] {
        let table = open(
            &format!("{{path: pupils.sav, factors: {{sex: {order}}}}}"),
            FORMULA,
        )
        .unwrap()
        .table;
        assert_eq!(levels(&table, "sex"), "boy girl");
    }
}

#[test]
fn the_sheet_is_the_one_with_the_columns_or_the_one_stated() {
    let loaded = open("pupils.xlsx", FORMULA).unwrap();
    assert_eq!(
        loaded.files[0].format,
        Format::Excel {
            sheet: "Spring".into(),
            header_line: 3
        }
    );
    assert_eq!(loaded.table.place(5).unwrap().line, 9);
    assert_refused(
        open("pupils.xlsx", "score ~ school"),
        &["`Spring` and `Autumn`", "sheet:"],
    );
    assert_refused(
        open("{path: pupils.xlsx, sheet: Autum}", FORMULA),
        &["did you mean `Autumn`"],
    );
    for sheet in ["autumn", "3"] {
        let keys = format!("{{path: pupils.xlsx, sheet: {sheet}, missing: ['#DIV/0!']}}");
        assert_eq!(
            values(&open(&keys, "score ~ school").unwrap().table, "score"),
            "7.5 8.5 NA"
        );
    }
}

#[test]
fn a_bare_number_is_a_code_even_where_labels_look_like_numbers() {
    let derived = |keys: &str, expr: &str| {
        let keys = format!("{{path: children.sav, {keys} steps: [derive: {{z: '{expr}'}}]}}");
        open(&keys, "z ~ 1").map(|loaded| values(&loaded.table, "z"))
    };
    for (expr, expected) in [
        ("children == 1", "TRUE FALSE FALSE FALSE"),
        ("children %in% c(1, 2)", "TRUE TRUE FALSE FALSE"),
        ("children %in% c(\"1\", \"2\")", "FALSE TRUE TRUE FALSE"),
    ] {
        assert_eq!(derived("", expr).unwrap(), expected, "{expr}");
    }
    assert_eq!(derived("missing: [1],", "children").unwrap(), "NA 1 2 3+");
    assert_refused(
        derived("", "recode(children, 1 = 10)"),
        &["both a label", "as.numeric"],
    );
}

#[test]
fn a_formula_with_no_saved_value_is_refused_where_it_is_used() {
    assert_refused(
        open("path: unsaved.xlsx", "double ~ 1"),
        &["xlsx:3", "no saved value"],
    );
    assert_eq!(
        values(
            &open("path: unsaved.xlsx", "score ~ 1").unwrap().table,
            "score"
        ),
        "1 2"
    );
}

#[test]
fn a_file_that_is_cut_short_is_never_read_in_part() {
    for name in LABELLED.into_iter().chain(WORKBOOKS) {
        let bytes = std::fs::read(folder().join(name)).unwrap();
        for length in (20..bytes.len()).rev().step_by(23) {
            if let Ok(loaded) = load_files(&[&bytes[..length]], "", FORMULA) {
                let read = values(&loaded.table, "score");
                assert_eq!(read, "10.1 12.5 NA 9.25 14 11.75", "{name}, {length} bytes");
            }
        }
    }
}

/// Found by fuzzing: lengths that took gigabytes to refuse, and one that overflowed.
#[test]
fn a_length_that_lies_is_refused() {
    let read = |name| std::fs::read(folder().join(name)).unwrap();
    assert_refused(
        load_files(&[&read("long_notes.dta")], "", FORMULA),
        &["past its end"],
    );
    assert_refused(
        load_files(&[&read("long_labels.dta")], "", FORMULA),
        &["past its end"],
    );
    assert_refused(
        load_files(&[&read("overflowing.sav")], "", FORMULA),
        &["cannot be read"],
    );
}

#[test]
fn a_long_string_or_a_block_that_claims_gigabytes_is_refused() {
    let read = |name| std::fs::read(folder().join(name)).unwrap();
    let (mut stata, mut spss) = (read("pupils_118.dta"), read("pupils.zsav"));
    let string = stata.windows(3).position(|tag| tag == b"GSO").unwrap();
    stata[string + 16..string + 20].fill(0xff);
    assert_refused(
        load_files(&[&stata], "", FORMULA),
        &["long strings run past its end"],
    );
    let last_block = spss.len() - 8;
    spss[last_block..last_block + 4].fill(0x7f);
    assert_refused(load_files(&[&spss], "", FORMULA), &["when unpacked"]);
}
