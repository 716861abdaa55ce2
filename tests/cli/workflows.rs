//! Runs the steps of the workflows that users get, with tierfit installed from a local git address.
//!
//! The install is a release build. It shares the target folder, and `CARGO_INSTALL_ROOT` says where
//! to keep the program, so that CI needs no second build.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_yaml::Value;

use super::{Project, SLEEP, files_under, finish, repository};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn git(folder: &Path, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
    finish(git.args(arguments).current_dir(folder), 0).0
}

/// Commits every file, and gives the commit's id.
fn commit(folder: &Path) -> String {
    git(folder, &["init", "--quiet"]);
    git(folder, &["add", "--all"]);
    git(folder, &["commit", "--quiet", "--message", "Files"]);
    git(folder, &["rev-parse", "HEAD"]).trim().to_owned()
}

/// A repository of tierfit's files as they are now, tagged as a release.
fn release() -> Project {
    let release = Project::empty();
    let listed = ["ls-files", "-z", "-co", "--exclude-standard", ":!output"];
    for path in git(repository(), &listed).split_terminator('\0') {
        if let Ok(bytes) = fs::read(repository().join(path)) {
            release.write(path, bytes);
        }
    }
    commit(&release.path(""));
    git(&release.path(""), &["tag", &format!("v{VERSION}")]);
    release
}

/// Stands in for GitHub. An action or a condition that it does not know fails the test.
struct Runner {
    /// Holds the artifacts, the step summary, and a stand-in for `rustup`.
    store: Project,
    project: PathBuf,
    install_root: PathBuf,
    /// The value of each `${{ … }}`.
    context: HashMap<&'static str, String>,
    /// The command of each step that failed.
    failed: Vec<String>,
}

impl Runner {
    fn run(&mut self, workflow: &str) {
        self.store.write("workflow.yml", workflow);
        let file = self.store.path("workflow.yml");
        finish(Command::new("actionlint").arg(file), 0);
        self.failed.clear();
        _ = fs::remove_dir_all(self.store.path("artifacts"));
        let workflow: Value = serde_yaml::from_str(workflow).unwrap();
        for (name, job) in workflow["jobs"].as_mapping().unwrap() {
            // Only GitHub can deploy to its Pages.
            if name == "publish" {
                continue;
            }
            let shards = job["strategy"]["matrix"]["shard"].as_sequence();
            for shard in 1..=shards.map_or(1, Vec::len) {
                self.context.insert("matrix.shard", shard.to_string());
                let machine = Project::empty();
                for step in job["steps"].as_sequence().unwrap() {
                    if self.is_due(step["if"].as_str(), &machine) {
                        self.step(step, &workflow["env"], &machine.path(""));
                    }
                }
            }
        }
    }

    fn is_due(&self, condition: Option<&str>, machine: &Project) -> bool {
        let has_results = |folder| machine.path(folder).join("study/results.json").exists();
        let holds = match condition {
            Some("${{ !cancelled() && hashFiles('site/*/results.json') != '' }}") => {
                return has_results("site");
            }
            Some("hashFiles('output/*/results.json') != ''") => has_results("output"),
            Some("vars.PUBLISH_REPORTS == 'true'") => false,
            Some(
                "github.event_name == 'pull_request'" | "steps.program.outputs.cache-hit != 'true'",
            )
            | None => true,
            Some(other) => panic!("unknown condition: {other}"),
        };
        holds && self.failed.is_empty()
    }

    fn text(&self, value: &Value) -> String {
        let text = value.as_str().unwrap_or_default().to_owned();
        self.context.iter().fold(text, |text, (name, value)| {
            text.replace(&format!("${{{{ {name} }}}}"), value)
        })
    }

    fn step(&mut self, step: &Value, shared: &Value, folder: &Path) {
        let with = |key: &str| self.text(&step["with"][key]);
        let artifacts = self.store.path("artifacts");
        match self.text(&step["uses"]).split('@').next().unwrap() {
            "" => self.shell(step, shared, folder),
            "actions/checkout" => _ = git(folder, &["clone", self.project.to_str().unwrap(), "."]),
            "actions/cache/restore" | "actions/cache/save" => {}
            "actions/upload-artifact" => {
                copy(&folder.join(with("path")), &artifacts.join(with("name")))
            }
            "actions/download-artifact" => {
                let wanted = with("name") + with("pattern").trim_end_matches('*');
                for artifact in fs::read_dir(artifacts).unwrap().map(Result::unwrap) {
                    if artifact.file_name().to_string_lossy().starts_with(&wanted) {
                        copy(&artifact.path(), &folder.join(with("path")));
                    }
                }
            }
            other => panic!("unknown action: {other}"),
        }
    }

    fn shell(&mut self, step: &Value, shared: &Value, folder: &Path) {
        let script = self.text(&step["run"]);
        let variables = [shared, &step["env"]].into_iter();
        let variables = variables.filter_map(Value::as_mapping).flatten();
        let path = std::env::var_os("PATH").unwrap();
        let path = [self.store.path("bin"), self.install_root.join("bin")]
            .into_iter()
            .chain(std::env::split_paths(&path));
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
        let status = Command::new("bash")
            .args(["-e", "-c", &script])
            .current_dir(folder)
            .envs(variables.map(|(name, value)| (self.text(name), self.text(value))))
            .env("TIERFIT_GIT", &self.context["vars.TIERFIT_GIT"])
            .env("PATH", std::env::join_paths(path).unwrap())
            .env("CARGO_TARGET_DIR", target)
            .env("CARGO_INSTALL_ROOT", &self.install_root)
            .env("GITHUB_STEP_SUMMARY", self.store.path("summary.md"))
            .env_remove("GITHUB_ACTIONS")
            .status();
        if !status.unwrap().success() {
            self.failed.push(script);
        }
    }
}

/// Copies a file, or what a folder holds, into a folder. As in an artifact, permissions are lost.
fn copy(from: &Path, to: &Path) {
    let files = match from.is_dir() {
        true => files_under(from),
        false => [(from.file_name().unwrap().into(), fs::read(from).unwrap())].into(),
    };
    for (path, bytes) in files {
        fs::create_dir_all(to.join(&path).parent().unwrap()).unwrap();
        fs::write(to.join(path), bytes).unwrap();
    }
}

#[test]
#[ignore = "needs actionlint, and makes a release build"]
fn the_workflows_install_build_and_verify() {
    let (release, project, store) = (release(), Project::with(SLEEP), Project::empty());
    project.run("init --workflow", 0);
    let base = commit(&project.path(""));
    project.run("build --no-cache", 0);
    let built = commit(&project.path(""));

    // Cargo takes a git checkout never to change, and would install an older build that it found.
    let mut clean = Command::new("cargo");
    clean.args(["clean", "--release", "--package", "tierfit"]);
    finish(clean.current_dir(repository()), 0);

    // A test must not update the toolchain.
    fs::create_dir(store.path("bin")).unwrap();
    symlink("/usr/bin/true", store.path("bin/rustup")).unwrap();
    let install_root = std::env::var_os("CARGO_INSTALL_ROOT");
    let address = format!("file://{}", release.0.path().display());
    const BASE: &str = "github.event.pull_request.base.sha";
    let mut runner = Runner {
        install_root: install_root.map_or(store.path("installed"), PathBuf::from),
        store,
        project: project.path(""),
        context: HashMap::from([
            ("vars.TIERFIT_GIT", address),
            ("vars.TIERFIT_VERSION", VERSION.to_owned()),
            (BASE, base),
        ]),
        failed: Vec::new(),
    };
    let report = |runner: &Runner| runner.store.read("artifacts/reports/study/report.md");

    // The first pull request, whose base has no output yet.
    let generated = project.read(".github/workflows/tierfit.yml");
    runner.run(&generated);
    assert_eq!(runner.failed, [""; 0]);
    assert_eq!(report(&runner), project.read("output/study/report.md"));

    let page = fs::read_to_string(repository().join("docs/ci.md")).unwrap();
    let matrix = page.split("```yaml\n").nth(1).unwrap();
    runner.run(matrix.split("```").next().unwrap());
    assert_eq!(runner.failed, [""; 0]);
    assert_eq!(report(&runner), project.read("output/study/report.md"));

    // A pull request that changes the data, and not the output.
    project.edit("analyses/data/sleepstudy.csv", "249.56", "900");
    commit(&project.path(""));
    runner.context.insert(BASE, built);
    runner.store.write("summary.md", "");
    runner.run(&generated);
    assert_eq!(runner.failed, ["tierfit verify"]);
    assert_ne!(report(&runner), project.read("output/study/report.md"));
    assert!(runner.store.read("summary.md").contains("Days"));
}
