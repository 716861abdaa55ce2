//! What a build writes, and what it leaves alone.

use std::fs;
use std::process::Stdio;

use super::{Project, SLEEP, assert_same_files, finish};

const FEW_GROUPS: &str =
    "data: data/mtcars.csv\nmodels:\n  engines:\n    formula: mpg ~ wt + (1 | cyl)\n";

#[test]
fn the_bytes_depend_on_neither_threads_nor_folder_nor_locale() {
    let (first, second) = (
        Project::with(SLEEP),
        Project::with(&format!("\u{feff}{}", SLEEP.replace('\n', "\r\n"))),
    );
    first.run("build --threads 1", 0);
    let (spec, out) = (second.path("analyses/study.yaml"), second.path("elsewhere"));
    let mut command = second.command(&["build", "--threads", "3", "--no-cache", "--out"]);
    command
        .args([out, spec])
        .current_dir(second.path("analyses/data"));
    finish(
        command.env("LC_ALL", "de_DE.UTF-8").env("TZ", "Asia/Tokyo"),
        0,
    );
    assert_same_files(&first.files("output"), &second.files("elsewhere"));
}

#[test]
fn provenance_has_the_hashes_and_no_absolute_path() {
    let project = Project::empty();
    project.write("d.csv", "y\n1\n2\n4\n");
    let spec = format!(
        "seed: 7\ndata: '{}'\nmodels:\n  m: {{formula: y ~ 1}}\n",
        project.path("d.csv").display()
    );
    project.write("analyses/study.yaml", spec);
    project.run("build", 0);
    let provenance = &project.results()["provenance"];
    // From sha256sum.
    assert_eq!(
        provenance["data"]["d.csv"],
        "4f0434b84bd7a2a6d46179077e0b46f2180549fe259743395bddcc0461172968"
    );
    assert_eq!(provenance["seed"], 7);
    let folder = project.0.path().file_name().unwrap().to_str().unwrap();
    for (path, bytes) in project.files("output") {
        assert!(
            !String::from_utf8_lossy(&bytes).contains(folder),
            "{path:?}"
        );
    }
}

#[test]
fn bad_input_in_any_spec_changes_no_output() {
    let project = Project::with(SLEEP);
    project.run("build", 0);
    let before = project.files("output");
    project.edit(
        "analyses/study.yaml",
        "(1 | Subject)",
        "I(Days^2) + (1 | Subject)",
    );
    project.write(
        "analyses/typo.yaml",
        SLEEP.replace("~ Days + (1", "~ Dys + (1"),
    );
    project.write("analyses/worse.yaml", format!("{SLEEP}    metod: ml\n"));
    for command in ["build", "check", "verify"] {
        let said = project.run(command, 2);
        said.has("typo.yaml:6")
            .has("did you mean `Days`?")
            .has("worse.yaml:7");
    }
    assert_same_files(&before, &project.files("output"));
}

#[test]
fn our_stale_files_go_and_the_users_stay() {
    let project = Project::with(SLEEP);
    project.write("output/index.html", "my own page");
    project.run("build", 0);
    let mine = [
        "output/study/notes.txt",
        "output/study/figures/sketch.svg",
        "output/study/drafts/1/a.md",
    ];
    mine.iter().for_each(|path| project.write(path, "mine"));
    project.edit("analyses/study.yaml", "level:", "renamed:");
    project.run("build", 0);
    assert!(mine.iter().all(|path| project.read(path) == "mine"));
    assert_eq!(project.read("output/index.html"), "my own page");

    mine.iter()
        .for_each(|path| fs::remove_file(project.path(path)).unwrap());
    project.run("build --out fresh", 0);
    assert_same_files(
        &project.files("fresh/study"),
        &project.files("output/study"),
    );
}

#[test]
fn a_users_file_is_never_overwritten() {
    let project = Project::with(SLEEP);
    project.write("output/study/report.md", "my own report");
    project.run("build", 2).has("report.md").has("--out");
    assert_eq!(project.files("output").len(), 1);
    assert_eq!(project.read("output/study/report.md"), "my own report");
}

#[test]
fn the_next_build_finishes_what_a_killed_one_left() {
    let project = Project::with(SLEEP);
    project.run("build", 0);
    project.write("output/study/notes.txt", "mine");
    let whole = project.files("output");
    // As if killed between two renames, with a new folder half written.
    fs::rename(
        project.path("output/study"),
        project.path("output/.study.tierfit-old"),
    )
    .unwrap();
    project.write("output/.study.tierfit-new/.tierfit-files", "0  report.md\n");
    project.write("output/.study.tierfit-new/report.md", "half");
    project.run("build", 0);
    assert_same_files(&whole, &project.files("output"));
}

#[test]
fn builds_at_once_leave_one_whole_output() {
    let project = Project::with(SLEEP);
    project.write(
        "analyses/other/study.yaml",
        FEW_GROUPS.replace("data/", "../data/"),
    );
    let start = |folder| {
        project
            .command(&["build", folder])
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let builds = ["analyses", "analyses/other", "analyses", "analyses/other"].map(start);
    assert!(
        builds
            .into_iter()
            .all(|mut build| build.wait().unwrap().success())
    );
    let is_first = project.results()["models"].get("slopes").is_some();
    project.run(
        if is_first {
            "build --out alone"
        } else {
            "build analyses/other --out alone"
        },
        0,
    );
    assert_same_files(&project.files("alone"), &project.files("output"));
    project
        .run("build analyses analyses/other", 2)
        .has("share an output folder");
}

#[test]
fn a_denied_finding_fails_the_build_until_it_is_accepted() {
    let project = Project::with(FEW_GROUPS);
    project.run("build --deny singular_fit,separation", 0);
    project.run("build --deny few_group", 2).has("`few_groups`");
    project.run("build --deny few_groups", 1).has("study.yaml:");
    project.run("build --deny warnings", 1);

    let accept =
        "accept:\n  - {code: few_groups, subject: engines, reason: Only three sizes exist}\n";
    project.write("analyses/study.yaml", format!("{FEW_GROUPS}{accept}"));
    project.run("build --deny few_groups", 0);
    assert!(
        project
            .read("output/study/report.html")
            .contains("Only three sizes exist")
    );
    project.edit("analyses/study.yaml", "subject: engines", "subject: engine");
    project.run("check", 2).has("did you mean `engines`?");
}

#[test]
fn under_github_actions_faults_and_findings_are_annotations() {
    let project = Project::with(FEW_GROUPS);
    let build = |status| {
        finish(
            project.command(&["build"]).env("GITHUB_ACTIONS", "true"),
            status,
        )
    };
    build(0)
        .has("::warning file=analyses/study.yaml,line=")
        .has("title=few_groups::");
    project.edit("analyses/study.yaml", "wt", "wtt");
    build(2)
        .has("::error file=analyses/study.yaml,line=4,")
        .has("%0Adid you mean `wt`?");
    project.run("build", 2).lacks("::error");
}

#[test]
fn fit_gives_the_numbers_of_a_build_and_writes_nothing() {
    let project = Project::with(SLEEP);
    let before = project.files("");
    let said = project.run(
        "fit analyses/data/sleepstudy.csv Reaction~Days+(Days|Subject) --json",
        0,
    );
    let fit: serde_json::Value = serde_json::from_str(&said.0).unwrap();
    // lme4 gives a REML criterion of 1743.628.
    assert!((fit["log_lik"].as_f64().unwrap() + 1743.628 / 2.0).abs() < 1e-3);
    project
        .run("fit analyses/data/sleepstudy.csv Reaction~Dys", 2)
        .has("^^^")
        .has("`Days`");
    project
        .run(
            "fit analyses/data/sleepstudy.csv Reaction~Days --family poison",
            2,
        )
        .has("`poisson`");
    project.run("check", 0);
    assert_same_files(&before, &project.files(""));
    project.run("build", 0);
    for (field, value) in fit["coefficients"]["Days"].as_object().unwrap() {
        assert_eq!(
            *value,
            project.results()["models"]["slopes"]["coefficients"]["Days"][field]
        );
    }
}
