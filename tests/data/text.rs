//! Delimited text, as people and spreadsheets save it.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use tierfit::internals::data::{Format, Needs, load};
use tierfit::internals::spec::{Data, DecimalMark, Delimiter};

use crate::{assert_refused, levels, load_files, read, values};

const CLEAN: &str = "y,größe,g\n1.5,1200,Müller\n-2.25,3,Schäfer\n,40,Müller\n";
const FORMULA: &str = "y ~ größe + (1 | g)";

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

pub(crate) fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn european() -> String {
    CLEAN.replace(',', ";").replace('.', ",")
}

#[test]
fn every_way_of_saving_gives_the_same_table() {
    let texts = [
        CLEAN.into(),
        european(),
        european().replace("1200", "1.200"),
        european().replace("1200", "1\u{a0}200"),
        format!("sep=;\n{}", european()),
        CLEAN.replace("1200", "\"1,200\""),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n,,,\n\n"),
        CLEAN.replace('\n', "\u{a0}\n"),
        CLEAN.replace("Müller", " \"Müller\" ").replace("1.5", "\"1.5\""),
        CLEAN.replace('-', "−").replace("1200", "1.2E+03"),
        CLEAN.replacen('ü', "u\u{308}", 1).replace('ö', "o\u{308}"),
        CLEAN.replace("y,größe,g", "Y ,Größe,G"),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}\u{1a}"),
        format!("\"A study of y, by g\n# Exported: 2020\n,,\n{CLEAN}"),
        "y by größe and g\n\n    y  größe  g\n  1.5   1200  Müller\n-2.25 \t 3  Schäfer\n    .     40  Müller \n".into(),
        "\"y\" \"größe\" \"g\"\n\"1\" 1.5 1200 \"Müller\"\n\"2\" -2.25 3 \"Schäfer\"\n\"3\" NA 40 \"Müller\"\n".into(),
        ",g,note,y,größe\n0,Müller,\"two\nlines, \"\"quoted\"\"\",1.5,1200\n1,Schäfer,5\" tall,-2.25,3\n2,Müller,\"Big\" Ben,NA,40\n".into(),
    ];
    let encoded = [
        utf16(&format!("\u{feff}{CLEAN}")),
        encoding_rs::WINDOWS_1252.encode(&european()).0.into(),
        gzip(CLEAN.as_bytes()),
    ];
    for bytes in texts.map(String::into_bytes).iter().chain(&encoded) {
        let context = String::from_utf8_lossy(bytes);
        let table = load_files(&[bytes], "", FORMULA).expect(&context).table;
        assert_eq!(values(&table, "y"), "1.5 -2.25 NA", "{context}");
        assert_eq!(values(&table, "größe"), "1200 3 40", "{context}");
        assert_eq!(values(&table, "g"), "Müller Schäfer Müller", "{context}");
    }
}

#[test]
fn the_log_says_how_a_file_was_read() {
    let text = format!("Title\r\n\r\n{}", european());
    let bytes = gzip(&encoding_rs::WINDOWS_1252.encode(&text).0);
    let expected = Format::Text {
        delimiter: Delimiter::Semicolon,
        decimal: DecimalMark::Comma,
        encoding: "windows-1252",
        header_line: 3,
        gzip: true,
    };
    assert_eq!(
        load_files(&[&bytes], "", FORMULA).unwrap().files[0].format,
        expected
    );
}

#[test]
fn without_a_spec_every_column_is_read_and_a_digest_is_taken_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let aligned = "    y  größe   g\n".to_owned()
        + &"  1.5   1200  Müller\n-2.25      3  Schäfer\n".repeat(10);
    for text in [format!("Title;;\n{}", european()), aligned] {
        std::fs::write(folder.path().join("a"), text).unwrap();
        let loaded = load(&Data::at("a"), folder.path(), &Needs::everything()).unwrap();
        assert_eq!(Vec::from_iter(loaded.table.names()), ["y", "größe", "g"]);
        assert_eq!(loaded.files[0].sha256, None);
    }

    std::fs::write(folder.path().join("a"), "x\n1\n").unwrap();
    let mut needs = Needs::everything();
    needs.digests = true;
    let digest = load(&Data::at("a"), folder.path(), &needs).unwrap().files[0]
        .sha256
        .clone();
    // From `sha256sum`.
    assert_eq!(
        digest.unwrap(),
        "daff832f802000e645771a60983c76c963f6ee602a6230e45237bd360e91cc1a"
    );
}

#[test]
fn an_encoding_can_be_stated() {
    assert_refused(
        load_files(&[&utf16("y,x\n1,2\n")], "", "y ~ x"),
        &["encoding: utf-16le"],
    );
    let table = load_files(&[&utf16(CLEAN)], "encoding: utf-16le", FORMULA)
        .unwrap()
        .table;
    assert_eq!(levels(&table, "g"), "Müller Schäfer");
    assert_refused(
        load_files(&[b"y,g\n1,a\n2,\xfc\n"], "encoding: utf-8", "y ~ g"),
        &["csv:3", "UTF-8"],
    );
    assert_refused(read(CLEAN, "encoding: latin", FORMULA), &["latin1"]);
}

#[test]
fn a_broken_row_is_refused_with_its_line() {
    for (text, words) in [
        ("y,x\n1,2\n\n3\n", ["csv:4", "1 cell,"]),
        ("y,x\r1,2\r3,5,4\r", ["csv:3", "3 cells"]),
        ("y,x,z\n1,2,3\n3,5,4,\n", ["csv:3", "4 cells"]),
        ("y,x\n1,5,2\n3,5,4\n", ["csv:2", "in quotes"]),
        ("y,x,z\n1,2,\"a\nb\"\n3,4\n", ["csv:4", "2 cells"]),
        ("y x\n1 2\n3 4\n5\n", ["csv:4", "`NA`"]),
        ("y,x\n1,\"2\n3,4\n", ["csv:2", "never closed"]),
        ("y,x\n1,\"a\n3,b\n4,\"c\"\n", ["csv:2", "never closed"]),
        ("x,y\na,1\nb,2\nTotal,3\n", ["csv:4", "skip_lines: [4]"]),
    ] {
        assert_refused(read(text, "", "y ~ x"), &words);
    }
}

#[test]
fn totals_are_refused_by_their_label_or_by_their_sum() {
    let rows = String::from_iter((1..=10).map(|y| format!("{y},{},a\n", y % 2)));
    let ending_in = |end: &str| read(&format!("y,x,g\n{rows}{end}"), "", "y ~ x");
    for (end, sign) in [
        ("55,5,\n", "its `y` is the sum"),
        ("55,5,Yhteensä\n,,Source: us\n", "its `y` is the sum"),
        (
            "5.5,0.5,Mean (n = 10)\n3,0.5,SD\n",
            "labelled `Mean (n = 10)`",
        ),
    ] {
        assert_refused(ending_in(end), &["csv:12", sign]);
    }
    for end in ["56,1,a\n", "2,1,average\n3,0,average\n"] {
        assert!(ending_in(end).is_ok(), "{end}");
    }
}

#[test]
fn two_stray_quotes_swallow_no_rows() {
    let text = "y,x,note\n1,2,\"tired\n3,4,\n5,6,5 ft 10\"\n7,8,\n";
    assert_refused(read(text, "", "y ~ x"), &["csv:2", "only on line 4"]);
    let prose = "y,x,note\n1,2,\"tired\nslow, cold, late\"\n7,8,\n";
    assert_eq!(values(&read(prose, "", "y ~ x").unwrap(), "y"), "1 7");
}

#[test]
fn a_header_that_is_not_found_names_the_likely_cause() {
    let notes = "A note\n".repeat(120);
    assert_refused(
        read(&format!("{notes}y,x\n1,2\n"), "", "y ~ x"),
        &["100 rows, the limit"],
    );
    assert_refused(
        read("y,x\n\"1\",2,3\n", "", "y ~ x"),
        &["starts with its own name"],
    );
    let roman = encoding_rs::MACINTOSH.encode(CLEAN).0;
    assert_refused(
        load_files(&[&roman], "", FORMULA)
            .unwrap()
            .table
            .column("größe"),
        &["`encoding`"],
    );
}

#[test]
fn a_row_of_several_lines_is_skipped_whole_or_not_at_all() {
    let text = "x,y\n\"as\nplanned\",9\na,1\nb,2\n";
    assert_refused(
        read(text, "skip_lines: [2]", "y ~ x"),
        &["csv:2", "on to line 3"],
    );
    let table = read(text, "skip_lines: [2, 3]", "y ~ x").unwrap();
    assert_eq!(values(&table, "y"), "1 2");
}

#[test]
fn lines_that_are_not_data_can_be_skipped() {
    let table = read(
        "x,y\n,ms\na,1\nb,2\nTotal,3\nSource: us\n",
        "skip_lines: [2, 6, 5]",
        "y ~ x",
    )
    .unwrap();
    assert_eq!(values(&table, "y"), "1 2");
    assert_eq!(table.select(&[1]).place(0).unwrap().line, 4);
    assert_eq!(
        read("x,y\ntotal,1\npartial,2\ntotal,3\n", "", "y ~ x")
            .unwrap()
            .n_rows(),
        3
    );
}

#[test]
fn a_name_finds_one_column_or_says_why_not() {
    let table = read(
        "Age,age,SEX,Sex,w,w,height\n1,2,3,4,5,6,7\n",
        "",
        "age ~ Age + sex + w + heigth",
    )
    .unwrap();
    assert_eq!([values(&table, "Age"), values(&table, "age")], ["1", "2"]);
    assert_refused(table.column("sex"), &["`SEX` or `Sex`"]);
    assert_refused(table.column("w"), &["two columns named `w`"]);
    assert_refused(table.column("heigth"), &["did you mean `height`"]);
    assert_refused(
        read("alpha;beta\n1;2\n3;4\n", "", "alfa ~ 1")
            .unwrap()
            .column("alfa"),
        &["`alpha`"],
    );
}

#[test]
fn what_is_not_data_is_refused() {
    assert_refused(read("", "", "y ~ x"), &["is empty"]);
    assert_refused(read("y,x\n", "", "y ~ x"), &["no rows"]);
    assert_refused(read("\n \n", "", "y ~ x"), &["no header"]);
    assert_refused(
        read("version https://git-lfs.github.com/spec/v1\n", "", "y ~ x"),
        &["git lfs pull"],
    );
    assert_refused(
        read(CLEAN, "sheet: 1", FORMULA),
        &["`sheet` does not apply"],
    );
    assert_refused(
        load_files(&[&gzip(CLEAN.as_bytes())[..30]], "", FORMULA),
        &["cannot unpack"],
    );
    assert_refused(
        read(&format!("y,x\n{}", "1,".repeat(200_000)), "", "y ~ x"),
        &["limit"],
    );
}
