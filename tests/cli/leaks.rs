//! What must not reach a report or a log, and what a build must not lose.

use std::fs;

use super::{Project, SLEEP, finish};

const SECRET: &str = "not-for-publication";

fn with_report(project: &Project, keys: &str) {
    project.write("work/analyses/d.csv", "y\n1\n2\n4\n");
    let spec = format!("data: d.csv\nmodels: {{m: {{formula: y ~ 1}}}}\nreport: {{{keys}}}\n");
    project.write("work/analyses/study.yaml", spec);
}

/// Runs in the folder `work`, with a variable that must stay private.
#[track_caller]
fn run_in_work(project: &Project, words: &[&str], status: i32) -> super::Said {
    let mut command = project.command(words);
    command.current_dir(project.path("work"));
    let said = finish(command.env("PRIVATE_NOTE", SECRET), status);
    said.lacks(SECRET);
    said
}

#[cfg(unix)]
#[test]
fn prose_templates_and_specs_are_files_inside_the_project() {
    use std::os::unix::fs::symlink;
    let project = Project::empty();
    project.write("private/report.md", SECRET);
    project.write("work/notes/paper.md", "Ours.");
    with_report(&project, "prose: ../notes/paper.md");
    run_in_work(&project, &["check"], 0);

    let private = project.path("private/report.md");
    symlink(&private, project.path("work/notes/report.md")).unwrap();
    for keys in [
        "prose: ../../private/report.md".to_owned(),
        format!("prose: '{}'", private.display()),
        "prose: ../notes/report.md".to_owned(),
        "templates: ../notes".to_owned(),
        "templates: ../../private".to_owned(),
    ] {
        with_report(&project, &keys);
        run_in_work(&project, &["build"], 2).has("outside the project");
    }

    // In a repository, the project is all of it but git's own files.
    project.write(".git/config", SECRET);
    with_report(&project, "prose: ../../private/report.md");
    run_in_work(&project, &["check"], 0);
    with_report(&project, "prose: ../../.git/config");
    run_in_work(&project, &["build"], 2).has("git's own files");
    with_report(&project, "");
    symlink("../../.git/config", project.path("work/analyses/a.yaml")).unwrap();
    run_in_work(&project, &["check"], 2).has("git's own files");
}

#[cfg(target_os = "linux")]
#[test]
fn neither_prose_nor_data_is_a_device_or_a_file_of_a_process() {
    let project = Project::empty();
    with_report(&project, "prose: /proc/self/environ");
    run_in_work(&project, &["build"], 2).has("outside the project");
    with_report(&project, "");
    let data = project.path("work/analyses/d.csv");
    for (target, words) in [
        ("/proc/self/environ", "a process"),
        ("/dev/null", "a device"),
    ] {
        fs::remove_file(&data).unwrap();
        std::os::unix::fs::symlink(target, &data).unwrap();
        run_in_work(&project, &["check"], 2).has(words);
        run_in_work(&project, &["fit", target, "y ~ 1"], 2).has(words);
    }
}

#[test]
fn a_refusal_quotes_no_other_cell_than_the_one_at_fault() {
    let project = Project::empty();
    with_report(&project, "");
    for text in [
        format!("y,note,x\n1,a,2\n2,{SECRET}\n"),
        format!("y,note\n1,\"{SECRET}\n2,b\n"),
        format!("y,note,kind\n1,a,b\n1,Total,{SECRET}\n"),
        format!("first={SECRET}\nsecond={SECRET}\n"),
    ] {
        project.write("work/analyses/d.csv", text);
        run_in_work(&project, &["check"], 2);
    }
}

#[test]
fn groups_are_named_and_rows_shown_only_when_the_model_asks() {
    let project = Project::empty();
    let row = |at: usize| {
        let (person, x) = (at / 8, at % 8);
        let y = 10 * x + person * person % 7 * 30 + at * at % 11;
        let y = if at == 13 { 876 } else { y };
        format!("{y},{x},Person{person:02}\n")
    };
    let rows: String = (0..96).map(row).collect();
    project.write("analyses/d.csv", format!("y,x,who\n{rows}"));
    let spec = "data: d.csv\nmodels:\n  m: {formula: y ~ x + (1 | who), group_effects: false}\n  \
        flat: {extends: m, formula: y ~ x}\nreport: {formats: [csv, latex, typst]}\n";
    let files_with = |spec: &str, words: &[&str]| {
        project.write("analyses/study.yaml", spec);
        project.run("build", 0);
        let mut files = project.files("output/study");
        files.retain(|_, bytes| {
            let text = String::from_utf8_lossy(bytes);
            words.iter().any(|word| text.contains(word))
        });
        Vec::from_iter(files.into_keys().map(|path| path.display().to_string()))
    };
    let (label, value) = (
        ["Person0"],
        ["| 876", ">876<", ">876.0", ",876,", ",876.0,"],
    );
    assert_eq!(files_with(spec, &label), [""; 0]);
    assert_eq!(files_with(spec, &value), [""; 0]);
    assert!(
        project
            .read("output/study/supplement.md")
            .contains("** Outlying rows")
    );

    let asking = spec.replace("false", "true");
    assert!(
        files_with(&asking, &label)
            .iter()
            .any(|file| file.ends_with("group-effects.svg"))
    );
    assert!(
        files_with(&asking, &value)
            .iter()
            .any(|file| file.ends_with("flat-outliers.csv"))
    );
}

#[test]
fn an_edit_of_the_output_is_kept_and_announced() {
    let project = Project::with(SLEEP);
    project.run("build", 0);
    let built = project.read("output/study/report.md");
    for (kept, text) in [("report.edited.md", "one"), ("report.edited-2.md", "two")] {
        project.write("output/study/report.md", text);
        project.run("build", 0).has(kept);
        assert_eq!(project.read(&format!("output/study/{kept}")), text);
        assert_eq!(project.read("output/study/report.md"), built);
    }
    assert_eq!(project.read("output/study/report.edited.md"), "one");

    // The index, and a file that the next build no longer writes.
    project.write("output/index.md", "three");
    project.write("output/study/figures/level-residuals.svg", "four");
    project.edit("analyses/study.yaml", "level:", "renamed:");
    project.run("build", 0).has("index.edited.md");
    assert_eq!(project.read("output/index.edited.md"), "three");
    assert_eq!(
        project.read("output/study/figures/level-residuals.edited.svg"),
        "four"
    );

    fs::remove_file(project.path("output/study/.tierfit-files")).unwrap();
    project.write("output/study/reproduce.R", "five");
    project.run("build", 0);
    assert_eq!(project.read("output/study/reproduce.edited.R"), "five");
    project.run("build", 0).lacks("kept");
    project.run("verify", 0);
}

/// A kill leaves the folder as it is at that moment, so every moment is watched.
#[cfg(any(target_os = "linux", target_os = "macos"))]
#[test]
fn the_users_files_are_in_place_throughout_a_build() {
    let project = Project::with(SLEEP);
    project.run("build", 0);
    let mine = Vec::from_iter((0..300).map(|at| format!("output/study/note{at}.txt")));
    mine.iter().for_each(|path| project.write(path, "mine"));
    project.write("analyses/study.yaml", format!("title: New\n{SLEEP}"));
    let mut command = project.command(&["build"]);
    let mut build = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    let mut n_absent = 0;
    while build.try_wait().unwrap().is_none() {
        // A look that began in the old folder can end after it is emptied, so a miss is looked at again.
        let is_absent = |path: &&String| (0..2).all(|_| !project.path(path).exists());
        n_absent += mine.iter().filter(is_absent).count();
    }
    assert_eq!(n_absent, 0);
    assert_eq!(project.results()["title"], "New");
}

#[test]
fn a_file_saved_while_a_killed_build_held_its_older_version_is_kept() {
    let project = Project::with(SLEEP);
    project.run("build", 0);
    for (name, hidden) in [("same.txt", "now"), ("other.txt", "before")] {
        project.write(&format!("output/study/{name}"), "now");
        project.write(&format!("output/.study.tierfit-new/{name}"), hidden);
    }
    project.run("build", 0);
    assert_eq!(project.read("output/study/other.txt"), "now");
    assert_eq!(project.read("output/study/other.edited.txt"), "before");
    assert!(!project.path("output/study/same.edited.txt").exists());
}

#[test]
fn a_cache_in_the_output_folder_hides_only_itself_from_git() {
    let project = Project::with(SLEEP);
    project.run("build --cache output", 0);
    let git = |words: &[&str]| {
        let mut git = std::process::Command::new("git");
        finish(git.args(words).current_dir(project.path("")), 0)
    };
    git(&["init", "-q"]);
    let status = git(&["status", "--porcelain", "--untracked-files=all"]);
    status.has("output/study/report.md").has(".tierfit-files");
    status.lacks(".tierfit\n");
}

#[test]
fn a_template_that_writes_without_end_is_stopped() {
    let project = Project::empty();
    with_report(&project, "prose: paper.md");
    let (start, end) = ("{% for i in range(end=100000) %}", "{% endfor %}");
    let line = "word ".repeat(1000);
    project.write(
        "work/analyses/paper.md",
        format!("{start}{start}{line}{end}{end}"),
    );
    run_in_work(&project, &["build"], 2)
        .has("the limit of")
        .has("paper.md");
}
