//! Models that overlook what an SPSS or Stata file says about its data.

use std::fs;

use super::{Project, repository};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(repository().join("tests/data/files").join(name)).unwrap()
}

#[test]
fn weight_by_is_refused_until_its_meaning_is_stated() {
    let project = Project::empty();
    let mut file = fixture("codes.sav");
    // The header's field at byte 76 holds the place of the weight.
    file[76] = 6;
    project.write("analyses/d.sav", file);
    let check = |data: &str, model: &str, status| {
        let spec = format!(
            "data: {{path: d.sav, {data}}}\nmodels:\n  m: {{formula: y ~ ladder, {model}}}\n"
        );
        project.write("analyses/study.yaml", spec);
        project.run("check", status)
    };
    check("", "", 2).has("weights: {frequency: copies}");
    check("", "weights: {precision: y}", 2).has("weighted: false");
    check("", "weights: {frequency: copies}", 0);
    check(
        "steps: [derive: {w: copies / 2}]",
        "weights: {precision: w}",
        0,
    );
    check("weighted: false", "", 0);
    project
        .run("fit analyses/d.sav y~ladder", 2)
        .has("--unweighted");
    project.run("fit analyses/d.sav y~ladder --unweighted", 0);
    project.run("fit analyses/d.sav y~ladder --frequency copies", 0);
    project.run("init analyses/d.sav", 0);
    project.run("check analyses/d.yaml", 2).has("WEIGHT BY");
}

#[test]
fn a_far_code_stops_a_model_or_a_table_that_has_its_row() {
    let project = Project::empty();
    project.write("analyses/d.dta", fixture("codes.dta"));
    project
        .run("fit analyses/d.dta y~hours", 2)
        .has("`Refused`");
    project.run("fit analyses/d.dta y~hours --filter hours>0", 0);
    let spec = "data: d.dta\nmodels:\n  m: {formula: y ~ 1}\n";
    project.write("analyses/study.yaml", spec.replace("~ 1", "~ age"));
    project.run("check", 2).has("missing: {age: [99]}");
    let table = "report: {tables: {sample: {describe: [hours]}}}\n";
    project.write("analyses/study.yaml", format!("{spec}{table}"));
    project.run("check", 2).has("`Refused`");
}
