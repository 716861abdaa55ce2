//! Files with the marks that real ones carry. `files/make_marked.py` wrote them.

use tierfit::internals::data::{Needs, load};
use tierfit::internals::formula::Expr;
use tierfit::internals::spec::Data;

use crate::formats::{folder, open};
use crate::{assert_refused, levels, load_files, read, values};

#[track_caller]
fn column(keys: &str, name: &str) -> String {
    values(&open(keys, &format!("{name} ~ 1")).unwrap().table, name)
}

#[test]
fn codes_and_marks_on_dates_are_missing() {
    assert_eq!(
        column("dates.sav", "day"),
        "2020-03-01 NA 1582-10-14 2020-03-02"
    );
    let spss = "{path: dates.sav, missing: [0]}";
    assert_eq!(column(spss, "day"), "2020-03-01 NA NA 2020-03-02");
    assert_eq!(
        column(spss, "moment"),
        "2020-03-01 01:00:00 NA NA 2020-03-02"
    );
    let stata = "{path: dates.dta, missing: [-999, 1900-01-01]}";
    assert_eq!(column(stata, "day"), "2020-03-01 NA NA 2020-03-02");
    assert_eq!(
        column(stata, "moment"),
        "2020-03-01 1957-04-07 NA 2020-03-02"
    );
    let workbook = "{path: uncalculated.xlsx, missing: {day: [9999]}}";
    assert_eq!(column(workbook, "day"), "2020-03-01 NA");
    let text = read(
        "d\n14/03/2020\n01/01/1900\n",
        "missing: [1900-01-01]",
        "d ~ 1",
    );
    assert_eq!(values(&text.unwrap(), "d"), "2020-03-14 NA");
}

#[test]
fn in_every_workbook_merged_cells_fill_errors_are_missing_and_times_pass_24_hours() {
    for name in ["merged.xlsx", "merged.xls", "merged.xlsb", "merged.ods"] {
        let table = open(name, "post ~ pre + hours + (1 | school)")
            .unwrap()
            .table;
        let schools = "North North South South Collected in spring";
        assert_eq!(values(&table, "school"), schools, "{name}");
        assert_eq!(values(&table, "pre"), "1 3 5 NA NA", "{name}");
        assert_eq!(values(&table, "post"), "2 NA 5 8 NA", "{name}");
        assert_eq!(values(&table, "hours"), "0.5 1.0625 0.25 2 NA", "{name}");
    }
}

#[test]
fn a_merged_title_is_no_header_where_there_are_no_names_to_look_for() {
    let table = load(&Data::at("merged.xlsx"), &folder(), &Needs::everything());
    assert!(table.unwrap().table.names().any(|name| name == "school"));
}

#[test]
fn error_values_in_text_are_missing_in_any_language() {
    let text = "x,g\n1,#1\n#N/A,#DIV/0!\n#NAME?,#NV\n#¡VALOR!,Err:502\n#ДЕЛ/0!,#yes!\n2,#A\n";
    let table = read(text, "", "x ~ g").unwrap();
    assert_eq!(values(&table, "x"), "1 NA NA NA NA 2");
    assert_eq!(values(&table, "g"), "#1 NA NA NA #yes! #A");
}

#[test]
fn zeros_that_stand_for_uncalculated_formulas_are_refused() {
    assert_refused(
        open("uncalculated.xlsx", "double ~ score"),
        &["xlsx:2", "`double` has no saved value"],
    );
    assert_eq!(column("uncalculated.xlsx", "less"), "0 1");
}

#[test]
fn a_nominal_variable_with_some_labels_is_a_factor() {
    let table = open("codes.sav", "ladder ~ room + ward").unwrap().table;
    assert_eq!(levels(&table, "room"), "North South East 4");
    assert_eq!(levels(&table, "ward"), "A B C 90");
    assert_eq!(table.column("ladder").unwrap().kind(), "numbers");
    assert_eq!(column("codes.dta", "room"), "1 2 4 3 1 4");
}

#[test]
fn a_far_code_is_refused_wherever_it_would_be_a_number() {
    for file in ["codes.sav", "codes.dta"] {
        let used = |keys: &str, expr: &str| {
            let keys = format!("{{path: {file}, {keys}}}");
            let table = open(&keys, &format!("y ~ I({expr})"))?.table;
            let expr = Expr::parse(expr)?;
            table.refuse_far_codes(&expr, 0..table.n_rows())?;
            table.evaluate(&expr).map(drop)
        };
        let advice = "missing: {hours: [-99]}";
        assert_refused(used("", "hours"), &[":3", "`Refused`", advice]);
        assert_refused(used("", "age > 65"), &["`Don't know`"]);
        assert_refused(used("steps: [derive: {z: hours / 2}]", "z"), &["`Refused`"]);
        for (keys, expr) in [
            ("", "ladder"),
            ("", "ward"),
            (advice, "hours + 1"),
            ("missing: [Refused]", "hours + 1"),
            ("steps: [filter: hours >= 0]", "hours + 1"),
            ("steps: [derive: {z: 'ifelse(hours < 0, NA, hours)'}]", "z"),
            ("", "as.numeric(hours)"),
        ] {
            assert_eq!(used(keys, expr), Ok(()), "{file}: {keys} {expr}");
        }
    }
}

#[test]
fn spss_files_are_read_in_either_byte_order_and_in_a_stated_encoding() {
    for name in ["big_endian", "big_endian_packed", "little_endian"] {
        let keys = format!("{{path: {name}.sav, encoding: windows-1250}}");
        assert_eq!(column(&keys, "Y"), "1.25 NA NA", "{name}");
        assert_eq!(column(&keys, "TOWN"), "Łódź Białystok Łódź", "{name}");
        assert_eq!(column(&keys, "SEX"), "girl boy boy", "{name}");
        assert_eq!(column(&keys, "ARM"), "control drug control", "{name}");
    }
}

#[test]
fn a_string_of_several_segments_is_whole() {
    let start = "é".repeat(300);
    let essays = format!("{start}a {start}b skip");
    assert_eq!(column("long_strings.sav", "essay"), essays);
    assert_eq!(column("long_strings.sav", "after"), "1 2 3");
}

#[test]
fn no_damaged_byte_of_an_spss_file_panics() {
    for name in ["pupils.sav", "pupils.zsav", "big_endian_packed.sav"] {
        let bytes = std::fs::read(folder().join(name)).unwrap();
        for (at, damage) in (64..bytes.len()).zip([0xff, 0x7f, 0].into_iter().cycle()) {
            let mut damaged = bytes.clone();
            damaged[at] = damage;
            if let Ok(loaded) = load_files(&[&damaged], "", "score ~ school + tested + y + town") {
                assert!(loaded.table.n_rows() <= 6, "{name}, byte {at}");
            }
        }
    }
}

#[test]
fn stata_13_files_may_hold_utf8() {
    let table = open("utf8_117.dta", "size ~ town").unwrap().table;
    assert_eq!(values(&table, "town"), "Łódź Åre");
    assert_eq!(values(&table, "size"), "duże små");
    assert_eq!(table.label("town"), Some("Città"));
}

#[test]
fn the_questions_of_a_qualtrics_export_are_labels() {
    let export = "Q1,id\n\"How many\nhours?\",Who\n\
        \"{\"\"ImportId\"\":\"\"QID1\"\"}\",\"{\"\"ImportId\"\":\"\"QID2\"\"}\"\n7,a\n9,b\n";
    let tables = [
        read(export, "", "Q1 ~ 1").unwrap(),
        read(export, "skip_lines: [2, 3, 4]", "Q1 ~ 1").unwrap(),
        open("qualtrics.xlsx", "Q1 ~ 1").unwrap().table,
    ];
    for (table, line) in tables.iter().zip([5, 5, 3]) {
        assert_eq!(values(table, "Q1"), "7 9");
        assert_eq!(table.label("Q1"), Some("How many hours?"));
        assert_eq!(table.place(0).unwrap().line, line);
    }
}
