//! Committed output that is not what the inputs give, beyond the numbers of a likelihood.

use std::fs;

use serde_json::{Value, json};
use tierfit::internals::build::compare::Comparison;

use super::{Project, SLEEP};

const RESULTS: &str = "output/study/results.json";
const LINE: &str = "data: data/mtcars.csv\nmodels:\n  m: {formula: mpg ~ wt}\n";

fn built(spec: &str) -> Project {
    let project = Project::with(spec);
    project.run("build", 0);
    project.run("verify", 0);
    project
}

/// Writes a file of the analysis, with its entry in the list, as another build would have.
fn store(project: &Project, name: &str, text: &str) {
    use sha2::{Digest, Sha256};
    project.write(&format!("output/study/{name}"), text);
    let hash = Sha256::digest(text);
    let hash = String::from_iter(hash[..8].iter().map(|byte| format!("{byte:02x}")));
    let list = project.read("output/study/.tierfit-files");
    let entry = list.lines().find(|line| line[18..] == *name).unwrap();
    project.edit(
        "output/study/.tierfit-files",
        entry,
        &format!("{hash}  {name}"),
    );
}

/// Makes the output look like that of a release with other built-in templates.
fn age(project: &Project, change: impl FnOnce(&mut Value)) {
    let mut results = project.results();
    results["provenance"]["version"] = json!("0.0.1");
    results["provenance"]["templates"] = json!("0123");
    change(&mut results);
    store(project, "results.json", &results.to_string());
    let report = project.read("output/study/report.md");
    store(project, "report.md", &format!("{report}Older words.\n"));
}

#[test]
fn a_stale_report_beside_new_results_fails() {
    let project = built(LINE);
    let before = project.files("output");
    project.edit("analyses/data/mtcars.csv", "21,", "31,");
    project.run("build", 0);
    let (results, after) = (project.read(RESULTS), project.files("output"));
    let restore = |files: &std::collections::BTreeMap<_, Vec<u8>>| {
        for (path, bytes) in files {
            fs::write(
                project.path("output").join::<&std::path::PathBuf>(path),
                bytes,
            )
            .unwrap();
        }
    };
    restore(&before);
    project.write(RESULTS, &results);
    project
        .run("verify", 1)
        .has("`report.md` is from another build");

    // Nor does a list that was merged by hand vouch for it, even after an upgrade.
    let stale = project.read("output/study/report.md");
    restore(&after);
    store(&project, "report.md", &stale);
    project.run("verify", 1).has("`report.md`");
    age(&project, |_| {});
    project.run("verify", 1).has("`report.md`");
}

#[test]
fn a_missing_list_fails_until_the_next_build() {
    for list in ["output/study/.tierfit-files", "output/.tierfit-files"] {
        let project = built(LINE);
        fs::remove_file(project.path(list)).unwrap();
        project.run("verify", 1).has("`.tierfit-files` is missing");
        project.run("build", 0).lacks("kept");
        project.run("verify", 0);
        project.write("output/index.html", "Edited");
        project.run("verify", 1).has("`index.html` was edited");
    }
}

#[test]
fn an_upgrade_passes_unless_the_prose_changed_too() {
    let project = Project::with(&format!("{LINE}report: {{prose: paper.md}}\n"));
    project.write("analyses/paper.md", "Heavy cars use more.");
    project.run("build", 0);
    age(&project, |_| {});
    project.run("verify", 0).has("0.0.1");
    project.write("analyses/paper.md", "Heavy cars use less.");
    project
        .run("verify", 1)
        .has("The prose or the templates changed");

    age(&project, |results| {
        results["provenance"]["own_templates"] = Value::Null
    });
    project.run("verify", 1).has("may have changed");
}

#[test]
fn an_upgrade_does_not_excuse_a_missing_coefficient() {
    let project = built(LINE);
    age(&project, |results| {
        results["models"]["m"]["coefficients"]["wt"] = Value::Null
    });
    project.run("verify", 1).has("wt");
}

#[test]
fn the_index_and_the_output_of_a_removed_spec_are_looked_at() {
    let project = built(LINE);
    project.write("analyses/second.yaml", LINE);
    project.run("build", 0);
    project.run("verify analyses/study.yaml", 0);
    fs::remove_file(project.path("analyses/second.yaml")).unwrap();
    project
        .run("verify", 1)
        .has("`second` is the output of no spec");
    fs::remove_dir_all(project.path("output/second")).unwrap();
    project.run("verify", 1).has("`index.md` is out of date");
    age(&project, |_| {});
    project.run("verify", 1).has("`index.html` is out of date");
    project.run("build", 0);
    project.run("verify", 0);
    fs::remove_file(project.path("output/index.md")).unwrap();
    project.run("verify", 1).has("`index.md` is missing");
}

#[test]
fn other_draws_of_a_posterior_pass_and_a_wrong_one_fails() {
    let spec = "data: data/sleepstudy.csv\nmodels:\n  m:\n    method: bayes\n    \
        formula: Reaction ~ Days + (1 | Subject)\n";
    let [fresh, mut stored] = [1, 2].map(|seed| {
        let project = Project::with(&format!("seed: {seed}\n{spec}"));
        project.run("build", 0);
        project.results()
    });
    for key in ["provenance", "findings"] {
        stored[key] = fresh[key].clone();
    }
    let comparison = Comparison::new(&stored, &fresh);
    assert!(comparison.holds(), "{:?}", comparison.changes);
    assert_eq!(comparison.redrawn, ["m"]);

    let slope = "coefficients/Days";
    for changes in [
        vec![
            (format!("{slope}/estimate"), json!(-10.0)),
            (format!("{slope}/std_error"), json!(500.0)),
        ],
        vec![
            (format!("{slope}/estimate"), json!(-10.0)),
            (format!("{slope}/ess_bulk"), json!(0.001)),
        ],
        vec![(format!("{slope}/std_error"), json!(0.01))],
        vec![(format!("{slope}/conf_low"), Value::Null)],
        vec![(format!("{slope}/sign_probability"), json!(0.5))],
        vec![(
            "random/Subject/sd/(Intercept)/variance/estimate".into(),
            json!(1.0),
        )],
        vec![("random".into(), json!({}))],
        vec![("icc".into(), json!(0.01))],
        vec![("loo/elpd".into(), json!(-500.0))],
        vec![("covariance/lower/1/1".into(), json!(99.0))],
        vec![("posterior/chains".into(), json!(64))],
        vec![("family".into(), json!("poisson"))],
    ] {
        let mut wrong = stored.clone();
        for (path, value) in &changes {
            *wrong.pointer_mut(&format!("/models/m/{path}")).unwrap() = value.clone();
        }
        assert!(!Comparison::new(&wrong, &fresh).holds(), "{changes:?}");
    }
}

#[test]
fn diff_says_when_the_output_is_behind_its_inputs() {
    let project = Project::with(SLEEP);
    project.run("build", 0);
    project.run("build --out old", 0);
    let diff = || project.run("diff old", 0);
    diff().has("Nothing changed").lacks("stale");

    project.write("analyses/second.yaml", LINE);
    diff()
        .has("`second` is stale")
        .has("Nothing changed in `study`");
    fs::remove_file(project.path("analyses/second.yaml")).unwrap();

    project.edit("analyses/data/sleepstudy.csv", "249.56", "349.56");
    diff()
        .has("`study` is stale")
        .has("sleepstudy.csv")
        .lacks("Nothing changed");
    fs::remove_file(project.path("analyses/data/sleepstudy.csv")).unwrap();
    diff().lacks("stale");

    project.edit("analyses/study.yaml", "(Days | Subject)", "(1 | Subject)");
    diff().has("The spec changed").lacks("Nothing changed");
    project
        .run("diff old/study output/study", 0)
        .has("stale")
        .lacks("Nothing changed");
    project.run("diff output old", 0).lacks("stale");
}

#[test]
fn other_draws_may_change_the_best_model_only_in_a_near_tie() {
    let results = |draws: f64, best: &str, [a, b]: [f64; 2]| {
        let x = json!({"estimate": 1.0, "std_error": 1.0, "conf_low": null, "ess_bulk": draws});
        let ranked =
            |delta: f64| json!({"delta": delta, "delta_std_error": (delta > 0.0).then_some(2.0)});
        json!({
            "models": {"a": {"method": "bayes", "coefficients": {"x": x}}},
            "selection": {"s": {"best": best, "models": {"a": ranked(a), "b": ranked(b)}}},
        })
    };
    let holds =
        |old, new| Comparison::new(&results(2000.0, "a", old), &results(2100.0, "b", new)).holds();
    assert!(holds([0.0, 0.1], [0.2, 0.0]));
    assert!(!holds([20.0, 0.0], [20.0, 0.0]));
}
