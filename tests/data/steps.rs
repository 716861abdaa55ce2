//! Lengthening, joining, filtering and deriving.

use tierfit::Result;
use tierfit::internals::data::Loaded;

use crate::{assert_refused, levels, load_files, read, values};

const PUPILS: &str = "school,ses\n1,1\n1,3\n2,-4\n3,5\n3,\n";
const SCHOOLS: &str = "sector,school\nb,3\na,1\nb,2\na,9\n";

fn join(pupils: &str, schools: &str, keys: &str) -> Result<Loaded> {
    let steps = format!("steps: [join: {{path: other.csv, {keys}}}]");
    load_files(
        &[pupils.as_bytes(), schools.as_bytes()],
        &steps,
        "ses ~ sector + (1 | school)",
    )
}

#[test]
fn steps_run_in_order_and_are_logged() {
    let steps = "steps:
  - join: {path: other.csv, on: school}
  - filter: ses > -2
  - derive:
      between: mean(ses, school)
      within: ses - between";
    let loaded = load_files(
        &[PUPILS.as_bytes(), SCHOOLS.as_bytes()],
        steps,
        "within ~ sector + (1 | school)",
    )
    .unwrap();
    assert_eq!(values(&loaded.table, "sector"), "a a b");
    assert_eq!(values(&loaded.table, "within"), "-1 1 0");
    assert_eq!(
        loaded.table.derived_from("within"),
        ["ses", "between", "school"]
    );
    assert_eq!(loaded.table.place(2).unwrap().line, 5);
    let log = loaded
        .steps
        .iter()
        .map(|step| (step.kind, step.n_rows, step.n_groups["school"]));
    assert_eq!(
        Vec::from_iter(log),
        [("join", 5, 3), ("filter", 3, 2), ("derive", 3, 2)]
    );
    assert_eq!((loaded.n_rows_read, loaded.files.len()), (5, 2));
}

#[test]
fn a_fault_names_its_step() {
    let error = read(
        PUPILS,
        "steps: [filter: ses > -9, derive: {z: 1 + log(ses)}]",
        "z ~ 1",
    )
    .unwrap_err();
    assert_eq!(error.details().keys, ["steps", "1", "derive", "z"]);
    assert_eq!(error.details().span, Some(4..12));
    assert_eq!(error.details().places[0].line, 4);
    assert_refused(
        read(PUPILS, "steps: [filter: ses > 9]", "ses ~ 1"),
        &["no row has `ses > 9`"],
    );
}

#[test]
fn a_join_never_multiplies_or_loses_rows_silently() {
    assert_refused(
        join(PUPILS, &format!("{SCHOOLS}a,1\n"), "on: school"),
        &["other.csv:3", "other.csv:6", "`school` is `1`"],
    );
    let fewer = SCHOOLS.replace("b,3\n", "");
    assert_refused(
        join(PUPILS, &fewer, "on: school"),
        &["data.csv:5", "`school` is `3`", "unmatched"],
    );
    let kept = join(PUPILS, &fewer, "on: school, unmatched: keep").unwrap();
    assert_eq!(values(&kept.table, "sector"), "a a b NA NA");
    let dropped = join(PUPILS, &fewer, "on: school, unmatched: drop").unwrap();
    assert_eq!(values(&dropped.table, "sector"), "a a b");
    assert!(dropped.steps[0].description.contains("(dropped): 2"));
    assert_refused(
        join(
            PUPILS,
            "sector,school\na,x\n",
            "on: school, unmatched: drop",
        ),
        &["alike"],
    );
    assert_refused(
        join(PUPILS, "sector,schol\na,1\n", "on: school"),
        &["other.csv", "`schol`"],
    );
}

#[test]
fn keys_match_by_value_unless_their_spelling_tells_them_apart() {
    let sector =
        |pupils, schools, keys| values(&join(pupils, schools, keys).unwrap().table, "sector");
    assert_eq!(
        sector("school,ses\n1.0,0\n,0\n", SCHOOLS, "on: school"),
        "a NA"
    );
    assert_eq!(
        sector(
            "school,ses\n1,0\n01,0\n",
            "school;sector\n01;b\n1;a\n",
            "on: school"
        ),
        "a b"
    );
    let by_year = "school,year,sector\n1,1,a\n1,2,b\n2,1,c\n";
    assert_eq!(
        sector(
            "school,year,ses\n2,1,0\n1,2,0\n",
            by_year,
            "on: [school, year]"
        ),
        "c b"
    );
}

#[test]
fn a_column_in_both_files_must_agree() {
    assert!(
        join(
            "school,ses\n1,0.50\n",
            "school,sector,ses\n1,a,0.5\n",
            "on: school"
        )
        .is_ok()
    );
    assert_refused(
        join(
            PUPILS,
            "school,sector,ses\n1,a,1\n2,a,0\n3,a,0\n",
            "on: school",
        ),
        &["data.csv:3", "also has a column `ses`"],
    );
}

#[test]
fn lengthening_pairs_columns_by_their_numbers() {
    let text = "id,score10,score2,Mood_2,scoreboard\n01,1,2,low,x\n1,3,,high,x\n";
    let steps = "steps: [lengthen: {stubs: [score, mood], index: wave}]";
    let table = read(text, steps, "score ~ wave + mood + (1 | id)").unwrap();
    assert_eq!(values(&table, "wave"), "2 10 2 10");
    assert_eq!(values(&table, "score"), "2 1 NA 3");
    assert_eq!(values(&table, "mood"), "low NA high NA");
    assert_eq!(levels(&table, "id"), "01 1");
    assert_eq!(table.place(2).unwrap().line, 3);
}

#[test]
fn lengthening_takes_words_as_endings() {
    let text = "y_post,y_pre\n2,1\n4,3\n";
    let steps = "steps: [derive: {id: row_number()}, lengthen: {stubs: y, index: time, suffixes: [pre, post]}]";
    let table = read(text, steps, "y ~ time + (1 | id)").unwrap();
    assert_eq!(
        [values(&table, "y"), values(&table, "id")],
        ["1 2 3 4", "1 1 2 2"]
    );
    assert_eq!(levels(&table, "time"), "pre post");
    assert_refused(
        read(
            text,
            "steps: [lengthen: {stubs: y, index: time}]",
            "y ~ time",
        ),
        &["`y_post`", "suffixes"],
    );
}

#[test]
fn lengthening_refuses_what_it_would_garble() {
    let steps = "steps: [lengthen: {stubs: y, index: t}]";
    assert_refused(read("y1,y01\n1,2\n", steps, "y ~ t"), &["`y1` and `y01`"]);
    assert_refused(
        read("y1,y2,t\n1,2,3\n", steps, "y ~ t"),
        &["already has a column `t`"],
    );
    let table = read("y1,y2,y3\n1,2,3\n4,5,6x\n", steps, "y ~ t").unwrap();
    assert_refused(table.column("y"), &["csv:3", "`6x`"]);
}

#[test]
fn declared_levels_hold_from_a_columns_last_definition() {
    let text = "y,edu,age\n1,school,20\n2,college,70\n3,none,30\n4,other,40\n";
    let keys = "factors: {edu: [none, school, college], age: [young, old]}
steps:
  - filter: edu != 'other' & edu >= 'school'
  - derive: {age: \"ifelse(age > 50, 'old', 'young')\"}";
    let table = read(text, keys, "y ~ edu + age").unwrap();
    assert_eq!(
        [values(&table, "y"), values(&table, "age")],
        ["1 2", "young old"]
    );
    assert_eq!(
        [levels(&table, "edu"), levels(&table, "age")],
        ["none school college", "young old"]
    );
}

#[test]
fn steps_see_groups_as_written() {
    let text = "y,g\n1,1\n3,1\n10,01\n";
    assert_eq!(
        values(
            &read(text, "steps: [derive: {m: 'mean(y, g)'}]", "m ~ 1").unwrap(),
            "m"
        ),
        "2 2 10"
    );
    assert_eq!(
        values(
            &read(text, "steps: [filter: g != '01']", "y ~ 1").unwrap(),
            "y"
        ),
        "1 3"
    );
    assert_eq!(
        levels(
            &read(text, "steps: [derive: {h: g}]", "y ~ (1 | h)").unwrap(),
            "h"
        ),
        "01 1"
    );
}

#[test]
fn an_ending_is_never_misread_or_passed_over() {
    let times = |header: &str, keys: &str| {
        let steps = format!("steps: [lengthen: {{stubs: y, index: t, {keys}}}]");
        read(&format!("{header}\n1,2,3\n"), &steps, "y ~ t").map(|table| values(&table, "t"))
    };
    assert_eq!(times("y-1,y-2,y-3", "").unwrap(), "1 2 3");
    assert_eq!(times("y_-1,y_0,y_1", "").unwrap(), "-1 0 1");
    assert_refused(times("y-2,y0,y1", ""), &["`y-2`", "minus sign"]);
    assert_eq!(
        times("y-1,y0,y1", "suffixes: [1, 0, -1]").unwrap(),
        "1 0 -1"
    );
    assert_refused(times("y1,y2 (ms),y3", ""), &["`y2 (ms)`"]);
    assert_eq!(times("y1,y1_note,y2", "").unwrap(), "1 2");
}

#[test]
fn a_long_id_is_compared_only_in_quotes() {
    let kept = |id: &str| {
        let text = "y,id\n1,90071992547409931\n2,90071992547409932\n";
        read(text, &format!("steps: [filter: id == {id}]"), "y ~ 1")
            .map(|table| values(&table, "y"))
    };
    assert_refused(kept("90071992547409931"), &["in quotes"]);
    assert_eq!(kept("\"90071992547409931\"").unwrap(), "1");
}
