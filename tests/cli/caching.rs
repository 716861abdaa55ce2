//! The cache and shards change how long a build takes, and nothing else.

use super::{Project, SLEEP, assert_same_files};

const NOTHING_COMPUTED: &str = " 0 jobs computed";

const CARS: &str = "\
data: data/mtcars.csv
models:
  full: {formula: mpg ~ wt + hp + qsec}
  small: {formula: mpg ~ wt}
selection:
  folds: {compare: [full, small], criterion: kfold, repeats: 10}
";

#[test]
fn a_label_refits_nothing_and_a_changed_cell_is_never_missed() {
    let project = Project::with(SLEEP);
    project.run("build", 0).lacks(NOTHING_COMPUTED);
    project.write(
        "analyses/study.yaml",
        format!("{SLEEP}labels: {{Days: Nights awake}}\n"),
    );
    project.run("build", 0).has(NOTHING_COMPUTED);
    assert!(
        project
            .read("output/study/report.md")
            .contains("Nights awake")
    );

    let before = project.results();
    project.edit("analyses/data/sleepstudy.csv", "249.56", "249.57");
    project.run("build", 0).lacks(NOTHING_COMPUTED);
    assert_ne!(
        before["models"]["slopes"]["log_lik"],
        project.results()["models"]["slopes"]["log_lik"]
    );
    project.run("verify", 0);
}

#[test]
fn damaged_entries_are_computed_again() {
    let project = Project::with(SLEEP);
    project.run("build", 0);
    for (position, (name, mut bytes)) in project.files(".tierfit-cache").into_iter().enumerate() {
        let middle = bytes.len() / 2;
        match position % 3 {
            0 => bytes[middle] ^= 1,
            1 => bytes.truncate(middle),
            _ => bytes.clear(),
        }
        project.write(&format!(".tierfit-cache/{}", name.display()), bytes);
    }
    project.run("build --out again", 0).lacks(NOTHING_COMPUTED);
    project.run("build --out cached", 0).has(NOTHING_COMPUTED);
    assert_same_files(&project.files("output"), &project.files("again"));
    assert_same_files(&project.files("output"), &project.files("cached"));
}

#[test]
fn a_cache_that_cannot_be_written_stops_only_a_shard() {
    let project = Project::with(SLEEP);
    project.write("file", "");
    project.run("build --cache file/cache", 0);
    project
        .run("build --cache file/cache --shard 1/2", 2)
        .has("--cache");
}

#[cfg(target_os = "linux")]
#[test]
fn another_build_of_the_program_shares_nothing() {
    let project = Project::with(SLEEP);
    let first = project.run("build", 0);
    // Copied by another process: a file that this one holds open for writing cannot be run.
    let script =
        r#"cp "$0" same && cp "$0" other && echo >> other && ./same build && ./other build"#;
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", script, env!("CARGO_BIN_EXE_tierfit")])
        .current_dir(project.path(""));
    let said = super::finish(shell.env_remove("GITHUB_ACTIONS"), 0);
    said.has(NOTHING_COMPUTED);
    assert_eq!(said.0.lines().last(), first.0.lines().last());
}

#[test]
fn shards_do_all_the_work_and_give_the_same_bytes() {
    let project = Project::with(SLEEP);
    project.write("analyses/cars.yaml", CARS);
    for shard in 1..=3 {
        project
            .run(&format!("build --shard {shard}/3 --cache share{shard}"), 0)
            .lacks(NOTHING_COMPUTED);
        for (name, bytes) in project.files(&format!("share{shard}")) {
            project.write(&format!("merged/{}", name.display()), bytes);
        }
    }
    assert!(!project.path("output").exists());
    project.run("build --cache merged", 0).has(NOTHING_COMPUTED);
    project.run("build --no-cache --out alone", 0);
    assert_same_files(&project.files("alone"), &project.files("output"));
    project.run("build --shard 0/3", 2);
}
