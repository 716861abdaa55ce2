//! The values of expressions. Those that R has too were checked there.

use tierfit::Result;
use tierfit::internals::data::{Column, Table};
use tierfit::internals::formula::Expr;

use crate::{assert_refused, read, shown};

fn table() -> Table {
    let text = "x,g,day\n-7,a,2020-03-01\n0,a,2020-02-28\n4,b,2021-01-03\nNA,b,\n10,,2020-03-01\n";
    read(text, "", "x ~ g + day").unwrap()
}

fn evaluate(text: &str) -> Result<Column> {
    table().evaluate(&Expr::parse(text)?)
}

#[track_caller]
fn assert_values(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(shown(&evaluate(text).expect(text)), *expected, "{text}");
    }
}

#[test]
fn arithmetic_and_logic_are_those_of_r() {
    assert_values(&[
        ("-x^2 + 2 * 3", "-43 6 -10 NA -94"),
        ("2^3^2 - x - 1", "518 511 507 NA 501"),
        ("x %% 3", "2 0 1 NA 1"),
        ("x %/% 3", "-3 0 1 NA 3"),
        ("round(x / 4)", "-2 0 1 NA 2"),
        ("round(0.15 + 0 * x, 1)", "0.1 0.1 0.1 NA 0.1"),
        ("log(pmax(x, 1), base = 2)", "0 0 2 NA 3.32192809488736"),
        ("x > 0 & g == 'a'", "FALSE FALSE FALSE FALSE NA"),
        ("x > 0 | g == 'b'", "FALSE FALSE TRUE TRUE TRUE"),
        ("!x > 0", "TRUE TRUE FALSE NA FALSE"),
        ("(x > 0) + is.na(g)", "0 0 1 NA 2"),
        ("x %in% c(-7, 1:4)", "TRUE FALSE TRUE FALSE FALSE"),
        ("g %in% c('b', NA)", "FALSE FALSE TRUE TRUE TRUE"),
    ]);
}

#[test]
fn values_are_recoded_and_chosen() {
    assert_values(&[
        (
            "ifelse(x > 0, log10(x * 25), 0) > 2",
            "FALSE FALSE FALSE NA TRUE",
        ),
        ("x > 0 & log(x) > 2", "FALSE FALSE FALSE NA TRUE"),
        ("ifelse(x < 0, NA, x)", "NA 0 4 NA 10"),
        ("ifelse(x < 0, 'low', g)", "low a b NA NA"),
        ("recode(g, a = 'first')", "first first b b NA"),
        ("recode(g, a = 1, .default = 0) * 2", "2 2 0 0 NA"),
        ("recode(x, 0 = NA, '-7' = 7)", "7 NA 4 NA 10"),
        (
            "cut(x, c(-Inf, 0, 4, Inf))",
            "(-Inf,0] (-Inf,0] (0,4] NA (4,Inf]",
        ),
        (
            "cut(x, c(-7, 0, 10), right = FALSE, include.lowest = TRUE)",
            "[-7,0) [0,10] [0,10] NA [0,10]",
        ),
        (
            "cut(x, c(-9, 0, 99), labels = c('lo', 'hi')) > 'lo'",
            "FALSE FALSE TRUE NA TRUE",
        ),
        (
            "as.numeric(factor(g, levels = c('b', 'a'), labels = c('B', 'A')))",
            "2 2 1 1 NA",
        ),
    ]);
    let levels = |text| evaluate(text).unwrap().to_factor().levels.join(" ");
    assert_eq!(levels("factor(x)"), "-7 0 4 10");
    assert_eq!(levels("relevel(factor(x), ref = '4')"), "4 -7 0 10");
    assert_eq!(levels("factor(ifelse(x > 0, 0.1 + 0.2, 0.3))"), "0.3");
}

#[test]
fn summaries_leave_out_missing_values() {
    assert_values(&[
        ("mean(x)", "1.75 1.75 1.75 1.75 1.75"),
        ("mean(x, g)", "-3.5 -3.5 4 4 NA"),
        ("center(x, g)", "-3.5 3.5 0 NA NA"),
        ("round(sd(x, g)^2, 6)", "24.5 24.5 NA NA NA"),
        ("round(scale(x), 4)", "-1.2262 -0.2452 0.3153 NA 1.1562"),
        (
            "median(x, na.rm = TRUE) + max(x, g) - min(x, g)",
            "9 9 2 2 NA",
        ),
        ("sum(x >= 0, g)", "1 1 1 1 NA"),
        ("count(x, g)", "2 2 1 1 NA"),
        ("count(g, g, x < 0)", "1 1 1 NA NA"),
        ("row_number(g)", "1 2 1 2 NA"),
        ("ifelse(x > 0, mean(x), 0)", "0 0 1.75 NA 1.75"),
    ]);
}

#[test]
fn dates_count_days() {
    assert_values(&[
        ("day - min(day, g)", "2 0 0 NA NA"),
        ("day + 1", "2020-03-02 2020-02-29 2021-01-04 NA 2020-03-02"),
        ("day >= '2020-03-01'", "TRUE FALSE TRUE NA TRUE"),
        ("day - as.Date('2020-03-01')", "0 -2 308 NA 0"),
        (
            "year(day) * 100 + month(day)",
            "202003 202002 202101 NA 202003",
        ),
        ("weekday(day)", "7 5 7 NA 7"),
    ]);
}

#[test]
fn what_r_would_turn_into_lost_rows_is_refused() {
    for (text, words) in [
        ("log(x)", ["csv:2", "in 2 rows; in the first, `x` is -7"]),
        ("1 / x", ["csv:3", "`x` is 0"]),
        ("g == 'A'", ["no value `A`", "did you mean `a`"]),
        ("g %in% c('a', 'c')", ["no value `c`", "`b`"]),
        ("g == a", ["no column `a`", "quotes"]),
        ("g > 'a'", ["no order", "factors"]),
        ("x == NA", ["never true", "is.na"]),
        ("g + 1", ["`g` must be numbers", "recode"]),
        ("x & TRUE", ["not true or false", "compare"]),
        ("day > 2020-03-01", ["date with a number", "quotes"]),
        ("cut(x, c(0, 10))", ["csv:2", "outside the breaks"]),
        ("factor(g, levels = c('a'))", ["csv:4", "`b`"]),
        ("recode(g, a = 1)", ["`b` is given no number", ".default"]),
        ("max(x, 0)", ["columns of groups", "pmax"]),
        ("sqr(x)", ["no function", "`sqrt`"]),
        ("log(x, bas = 2)", ["`bas = 2`", "log(x, base)"]),
    ] {
        assert_refused(evaluate(text), &words);
    }
}

#[test]
fn a_formula_substitutes_for_what_is_learnt_from_rows() {
    let expr = Expr::parse("I(x - mean(x))").unwrap();
    let mut learnt = |call: &Expr| Ok(call.as_call("mean").map(|_| vec![1.0; 5].into()));
    assert_eq!(
        shown(&table().evaluate_with(&expr, &mut learnt).unwrap()),
        "-8 -1 3 NA 9"
    );
    assert_refused(
        table().evaluate_with(&expr, &mut |_| Ok(None)),
        &["`mean(x)`", "derive"],
    );
}
