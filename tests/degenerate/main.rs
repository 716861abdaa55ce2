//! Builds on degenerate data: constant, separated, fitted exactly, with one row a group, or tiny.

mod examples;
mod generate;
mod laws;

use std::fs;
use std::process::Command;

use serde_json::Value;

/// One build, in a folder of its own.
struct Built {
    folder: tempfile::TempDir,
    status: Option<i32>,
    said: String,
}

/// Builds a spec whose data is `d.csv`.
fn build(spec: &str, data: &str) -> Built {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.yaml"), spec).unwrap();
    fs::write(folder.path().join("d.csv"), data).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_tierfit"))
        .args(["build", "a.yaml", "--no-cache"])
        .current_dir(folder.path())
        .env("RAYON_NUM_THREADS", "1")
        .output()
        .unwrap();
    Built {
        folder,
        status: output.status.code(),
        said: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
    }
}

impl Built {
    #[track_caller]
    fn results(&self) -> Value {
        assert_eq!(self.status, Some(0), "{}", self.said);
        let text = fs::read(self.folder.path().join("output/a/results.json")).unwrap();
        serde_json::from_slice(&text).unwrap()
    }

    /// The name and the text of the two documents, and of each table and figure.
    fn pages(&self) -> Vec<(String, String)> {
        let output = self.folder.path().join("output/a");
        let files = ["tables", "figures"]
            .into_iter()
            .flat_map(|folder| fs::read_dir(output.join(folder)).into_iter().flatten())
            .map(|entry| entry.unwrap().path());
        let read = |path: std::path::PathBuf| {
            let name = path.file_name()?.to_string_lossy().into_owned();
            Some((name, fs::read_to_string(path).ok()?))
        };
        files
            .chain(["report.md", "supplement.md"].map(|name| output.join(name)))
            .filter_map(read)
            .collect()
    }
}
