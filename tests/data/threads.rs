//! A large file is read in runs of rows, one a thread. It must not show where they were cut.

use tierfit::Result;
use tierfit::internals::data::Table;

use crate::{assert_refused, read};

/// Enough for three runs.
const N_ROWS: usize = 9000;
const FORMULA: &str = "y ~ 1 + (1 | g)";

/// Reads these cells of `y` and `g` on three threads. Each row takes one line, unless they have more.
fn on_three_threads(cells: impl Fn(usize) -> String, keys: &str) -> Result<Table> {
    let filler = "-".repeat(100);
    let rows = (0..N_ROWS).map(|row| format!("{filler};{}\r\n", cells(row)));
    let text = format!("note;y;g\r\n{}", String::from_iter(rows));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build();
    pool.unwrap().install(|| read(&text, keys, FORMULA))
}

fn numbers(table: &Table) -> Vec<f64> {
    table.column("y").unwrap().numbers().unwrap().to_vec()
}

#[test]
fn every_row_keeps_its_cells_and_its_line() {
    // A run is cut at the end of a line, and with these breaks that is inside a cell.
    for breaks in ["", "\n\n"] {
        let label = |row: usize| format!("a{breaks}{}", row * row % 1001);
        let table = on_three_threads(|row| format!("{row};\"{}\"", label(row)), "").unwrap();
        let groups = table.grouping("g").unwrap();
        assert_eq!(
            numbers(&table),
            Vec::from_iter((0..N_ROWS).map(|row| row as f64))
        );
        for row in 0..N_ROWS {
            assert_eq!(groups.level(row).unwrap(), label(row));
            assert_eq!(table.place(row).unwrap().line, 2 + row * (1 + breaks.len()));
        }
    }
}

#[test]
fn one_run_settles_the_decimal_mark_of_the_others() {
    for (first, usual, last, expected) in [
        ("1", "2", "0,5", [1.0, 2.0, 0.5]),
        ("1.200", "2", "0,5", [1200.0, 2.0, 0.5]),
        ("0,5", "1.200", "3", [0.5, 1200.0, 3.0]),
        ("0.5", "1.200", "1,200.5", [0.5, 1.2, 1200.5]),
    ] {
        let cell = |row| match row {
            0 => first,
            _ if row == N_ROWS - 1 => last,
            _ => usual,
        };
        let read = numbers(&on_three_threads(|row| format!("{};1", cell(row)), "").unwrap());
        assert_eq!([0, N_ROWS / 2, N_ROWS - 1].map(|row| read[row]), expected);
    }
}

#[test]
fn a_fault_in_the_last_run_is_refused_with_its_line() {
    let ending_in = |last: &str, keys: &str| {
        on_three_threads(
            |row| if row < N_ROWS - 1 { "0.5;1" } else { last }.into(),
            keys,
        )
    };
    let line = format!("csv:{}", N_ROWS + 1);
    assert_refused(ending_in("1", ""), &[&line, "2 cells"]);
    assert_refused(ending_in("1;\"a", ""), &[&line, "never closed"]);
    for typo in ["0,5;1", "O.5;1"] {
        assert_refused(ending_in(typo, "").unwrap().column("y"), &[&line]);
    }
    let skipped = ending_in("1", &format!("skip_lines: [{}]", N_ROWS + 1));
    assert_eq!(skipped.unwrap().n_rows(), N_ROWS - 1);
}
