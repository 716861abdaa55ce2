//! What a column of text is taken to hold.

use tierfit::Result;
use tierfit::internals::data::Column;

use crate::{assert_refused, levels, read, shown, values};

/// The column `x` of these cells, in a file with tabs.
fn column(cells: &[&str], keys: &str) -> Result<Column> {
    let text = format!("y\tx\n1\t{}\n", cells.join("\n1\t"));
    read(&text, keys, "y ~ x")?.column("x").cloned()
}

fn reads_as(cells: &[&str], keys: &str) -> String {
    let column = column(cells, keys).unwrap();
    format!("{}: {}", column.kind(), shown(&column))
}

#[test]
fn kinds_follow_the_cells() {
    assert_eq!(
        reads_as(&["1", "", "NA", ".", "NaN", "+2.50", "1e-3"], ""),
        "numbers: 1 NA NA NA NA 2.5 0.001"
    );
    assert_eq!(
        reads_as(&["None", "NA", "Nan"], ""),
        "categories: None NA Nan"
    );
    assert_eq!(
        reads_as(&["TRUE", "false", ""], ""),
        "true or false: TRUE FALSE NA"
    );
    assert_eq!(reads_as(&["0", "1", "2", "3+"], ""), "categories: 0 1 2 3+");
    assert_eq!(
        reads_as(&["1,234,567", "1,234", "12"], ""),
        "numbers: 1234567 1234 12"
    );
    assert_eq!(reads_as(&["0,125", "1,234"], ""), "numbers: 0.125 1.234");
}

#[test]
fn levels_follow_the_alphabet_ignoring_case() {
    // The order of `sort()` in R with an English collation.
    let column = column(&["b", "A", "a", "B", "é", "e", "f", "Z"], "").unwrap();
    assert_eq!(column.to_factor().levels.join(" "), "a A b B e é f Z");
}

#[test]
fn missing_marks_apply_to_all_columns_or_to_one() {
    assert_eq!(
        reads_as(&["-999", "-999.00", "n/a", "5"], "missing: [-999, n/a]"),
        "numbers: NA NA NA 5"
    );
    assert_eq!(
        reads_as(&["-999,0", "2,5"], "missing: -999"),
        "numbers: NA 2.5"
    );
    let table = read("age,iq\n99,99\n", "missing: {age: [99]}", "iq ~ age").unwrap();
    assert_eq!([values(&table, "age"), values(&table, "iq")], ["NA", "99"]);
    assert_refused(
        read("age,iq\n99,99\n", "missing: {agee: [99]}", "iq ~ age"),
        &["`age`"],
    );
}

#[test]
fn a_typo_among_numbers_is_refused_only_where_it_matters() {
    let by_cells = [&["1"; 10][..], &["l"]].concat();
    assert_refused(column(&by_cells, ""), &["csv:12", "`l` in `x`", "factors"]);
    assert_eq!(column(&by_cells[1..], "").unwrap().kind(), "categories");
    assert_refused(
        column(&["1", "2", "3", "4", "5", "Inf", "Inf"], ""),
        &["csv:7", "`Inf`"],
    );
    assert_eq!(
        column(&["1", "2", "3", "4", "5+"], "").unwrap().kind(),
        "categories"
    );
    assert_eq!(
        column(&by_cells, "factors: {x: []}").unwrap().kind(),
        "categories"
    );

    let table = read("y,g\n1,1\n1,2\n1,3\n1,4\n1,5\n1,7b\n", "", "y ~ (1 | g)").unwrap();
    assert_eq!(levels(&table, "g"), "1 2 3 4 5 7b");
}

#[test]
fn a_rare_spelling_of_a_level_is_refused() {
    let with = |rare| ["New York", "Oslo", rare, "New York", "New York"];
    for rare in ["new york", "New York.", "New  York"] {
        assert_refused(
            column(&with(rare), ""),
            &["csv:4", "another spelling of `New York`"],
        );
    }
    let n_levels = |rare, keys| column(&with(rare), keys).unwrap().to_factor().levels.len();
    assert_eq!(n_levels("Ｎｅｗ\u{a0}York\0", ""), 2);
    assert_eq!(n_levels("new york", "factors: {x: []}"), 3);
    assert_eq!(
        n_levels(
            "new york",
            "steps: [derive: {x: \"recode(x, 'new york' = 'New York')\"}]"
        ),
        2
    );
    assert_eq!(
        column(&["AA", "AA", "AA", "Aa"], "").unwrap().kind(),
        "categories"
    );
}

#[test]
fn amounts_do_not_pass_for_categories() {
    let percentages = Vec::from_iter((0..30).map(|amount| format!("{amount}%")));
    assert_refused(
        column(&Vec::from_iter(percentages.iter().map(String::as_str)), ""),
        &["`0%`", "units"],
    );
    assert_refused(column(&["1.5", "2,5"], ""), &["`2,5`", "same decimal mark"]);
    assert_eq!(
        column(&["10 mg", "20 mg"], "").unwrap().kind(),
        "categories"
    );
}

#[test]
fn an_open_decimal_mark_is_settled_by_the_file_or_by_a_key() {
    let x = |text: &str, keys: &str| Ok(shown(read(text, keys, "x ~ 1")?.column("x")?));
    assert_eq!(x("x,z\n1.234,a\n", ""), Ok("1.234".into()));
    assert_eq!(x("x;z\n1.234;0.5\n", ""), Ok("1.234".into()));
    assert_eq!(x("x;z\n1.234;0,5\n", ""), Ok("1234".into()));
    assert_eq!(x("x;z\n1,234;0,5\n", ""), Ok("1.234".into()));
    assert_eq!(x("x;z\n1,234;a\n", "decimal: comma"), Ok("1.234".into()));
    assert_eq!(x("x;z\n1,234;a\n", "decimal: point"), Ok("1234".into()));
    for text in [
        "x;z\n1,234;a\n",
        "x;z\n1.234;a\n",
        "x\tz\n1.234\ta\n998\ta\n",
        "x,z\n\"1,234\",a\n",
        "x,z\n1.234,\"1,2\"\n",
        "x;z\n1,234;0.5\n",
    ] {
        assert_refused(x(text, ""), &["csv:2", "1234", "1.234", "decimal: comma"]);
    }
    assert_refused(x("x\tz\n1.234\t0.5\n1,234\t0.5\n", ""), &["could be"]);
}

#[test]
fn groups_keep_their_text() {
    let text = "y,g,id\n1,10,90071992547409931\n1,1,90071992547409932\n1,01,1\n1,2,1\n";
    let table = read(text, "", "y ~ (1 | g) + (1 | id)").unwrap();
    assert_eq!(levels(&table, "g"), "01 1 2 10");
    assert_eq!(values(&table, "g"), "10 1 1 2");
    assert_eq!(
        levels(&table, "id"),
        "1 90071992547409931 90071992547409932"
    );
}

#[test]
fn dates_are_read_in_the_usual_spellings() {
    for spelling in [
        "2020-03-14",
        "2020/3/14",
        "14/03/2020",
        "3/14/2020",
        "3/14/20",
        "14.03.2020",
        "14.03.20",
        "14-03-2020",
        "14 Mar 2020",
        "14 March 2020",
        "March 14, 2020",
        "14-Mar-20",
        "14mar2020",
        "14Mar2020:00:00:00",
        "Saturday, March 14, 2020",
        "03.14.2020",
        "14-03-20",
        "2020-03-14 00:00:00",
        "2020-03-14T01:00:00+01:00",
        "3/14/2020 12:00 AM",
    ] {
        // `as.numeric(as.Date("2020-03-14"))` in R.
        assert_eq!(
            column(&[spelling], ""),
            Ok(Column::Date(vec![18335.0].into())),
            "{spelling}"
        );
    }
    assert_eq!(
        reads_as(&["2020-03-14 18:30"], ""),
        "dates: 2020-03-14 18:30:00"
    );
    assert_eq!(
        reads_as(&["1.2.3", "1.2.10"], ""),
        "categories: 1.2.3 1.2.10"
    );
}

#[test]
fn an_open_order_of_day_and_month_is_settled_by_the_column_or_by_a_key() {
    assert_refused(
        column(&["03/04/2020"], ""),
        &["csv:2", "2020-04-03 or 2020-03-04", "dates: day_first"],
    );
    assert_eq!(
        reads_as(&["03/04/2020"], "dates: month_first"),
        "dates: 2020-03-04"
    );
    assert_eq!(
        reads_as(&["03/04/2020", "13/04/2020"], ""),
        "dates: 2020-04-03 2020-04-13"
    );
    assert_eq!(reads_as(&["03.04.2020"], ""), "dates: 2020-04-03");
    assert_eq!(
        reads_as(&["03.04.2020"], "dates: month_first"),
        "dates: 2020-03-04"
    );
    let one_week = ["20/03/08", "20/03/14"];
    assert_refused(
        column(&one_week, ""),
        &["2008-03-20 or 2020-03-08", "dates: year_first"],
    );
    assert_eq!(
        reads_as(&one_week, "dates: year_first"),
        "dates: 2020-03-08 2020-03-14"
    );
    assert_eq!(
        reads_as(&["08/03/20", "14/03/20"], ""),
        "dates: 2020-03-08 2020-03-14"
    );
    assert_refused(
        column(&[&["2020-02-28"; 10][..], &["2020-02-30"]].concat(), ""),
        &["csv:12", "not a date"],
    );
    assert_refused(column(&["13/04/2020", "04/13/2020"], ""), &["`04/13/2020`"]);
}

#[test]
fn declared_levels_keep_their_order_and_lose_no_value() {
    let text = "y,dose,arm\n1,1.10,null\n2,1.1,b\n3,2,c\n";
    let table = read(
        text,
        "factors: {dose: [2.0, 1.10, 1.1], arm: [c, unused, null, b]}",
        "y ~ dose + arm",
    )
    .unwrap();
    assert_eq!(values(&table, "dose"), "1.10 1.1 2.0");
    assert_eq!(levels(&table, "arm"), "c unused null b");
    assert_refused(
        read(text, "factors: {arm: [c, b]}", "y ~ arm"),
        &["csv:2", "`null`"],
    );
    assert_refused(read(text, "factors: {arm: [c, c]}", "y ~ arm"), &["twice"]);
    assert_refused(
        read(text, "factors: {arms: [c]}", "y ~ arm"),
        &["did you mean `arm`"],
    );
}
