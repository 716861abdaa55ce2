//! The laws of reading, on files made at random.

use csv::{QuoteStyle, Terminator, WriterBuilder};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{laws, load_files, read};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "1", "01", "1.234", "1,5", "-9", "1e999", "a", "é", "NA", "TRUE", "3/4/20", "Total", "\"", "\"\"",
    ",", ",", ",", ",", ";", " ", "\t", "\n", "\n", "\r", "\0", "\u{a0}",
];
const HEADERS: &[&str] = &["y,x,g\n", "y;x\r", "y x\n", "y1,y2,g1\n", "g\n", ""];

/// Text with everything that needs quotes, between two letters.
fn labels() -> impl Strategy<Value = String> {
    let inner = prop::collection::vec(
        select(&["a", "é", ",", ";", "\t", "|", "\"", " ", "\n", "\r\n"][..]),
        0..5,
    );
    inner.prop_map(|inner| format!("p{}q", inner.concat()))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_read_or_refused(
        header in select(HEADERS),
        pieces in prop::collection::vec(select(PIECES), 0..14),
        keys in select(&laws::KEYS[..]),
    ) {
        laws::file(format!("{header}{}", pieces.concat()).as_bytes(), keys);
    }

    #[test]
    fn any_bytes_are_read_or_refused(bytes in prop::collection::vec(any::<u8>(), 0..40)) {
        laws::file(&[b"g\n", &bytes[..]].concat(), "");
    }

    #[test]
    fn what_another_library_writes_is_read_back(
        rows in prop::collection::vec((prop::num::f64::NORMAL, labels()), 1..8),
        delimiter in select(&b",;\t|"[..]),
        terminator in select(&[Terminator::CRLF, Terminator::Any(b'\n')][..]),
        quotes in select(&[QuoteStyle::Always, QuoteStyle::Necessary][..]),
        mark in select(&[".", ","][..]),
    ) {
        let mut writer = WriterBuilder::new().delimiter(delimiter).terminator(terminator).quote_style(quotes).from_writer(Vec::new());
        writer.write_record(["g", "y"]).unwrap();
        for (y, g) in &rows {
            writer.write_record([g, &format!("{y:e}").replace('.', mark)]).unwrap();
        }
        let table = load_files(&[&writer.into_inner().unwrap()], "", "y ~ g").unwrap().table;
        let (numbers, groups) = (table.column("y").unwrap().numbers().unwrap(), table.grouping("g").unwrap());
        prop_assert_eq!(table.n_rows(), rows.len());
        let mut line = 2;
        for (row, (y, g)) in rows.iter().enumerate() {
            prop_assert_eq!((numbers[row], groups.level(row)), (*y, Some(g.as_str())));
            prop_assert_eq!(table.place(row).unwrap().line, line);
            line += 1 + g.matches('\n').count();
        }
    }

    #[test]
    fn decimals_are_rounded_as_the_standard_library_rounds_them(
        numbers in prop::collection::vec((any::<i64>(), 0..19_u32, 0..19_usize), 1..30),
    ) {
        let spell = |&(digits, dropped, decimals): &(i64, u32, usize)| {
            let mut text = (digits / 10_i64.pow(dropped)).to_string();
            let n_digits = text.trim_start_matches('-').len();
            text.insert(text.len() - decimals.min(n_digits), '.');
            text
        };
        let cells = Vec::from_iter(numbers.iter().map(spell));
        let table = read(&format!("y,x\n{},0\n", cells.join(",0\n")), "", "y ~ x").unwrap();
        let expected = Vec::from_iter(cells.iter().map(|cell| cell.parse::<f64>().unwrap()));
        prop_assert_eq!(&*table.column("y").unwrap().numbers().unwrap(), &expected);
    }
}
