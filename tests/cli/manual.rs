//! Every complete spec in the manual builds.

use std::fs;

use super::{Project, repository};

#[test]
fn every_spec_in_the_docs_builds() {
    let project = Project::empty();
    // With the examples' data, prose and templates, and without the examples themselves.
    for (path, bytes) in super::files_under(&repository().join("analyses")) {
        if path.extension().is_none_or(|end| end != "yaml") {
            project.write(&format!("analyses/{}", path.display()), bytes);
        }
    }
    let pages = fs::read_dir(repository().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for page in pages.chain([repository().join("README.md")]) {
        let text = fs::read_to_string(&page)
            .unwrap_or_default()
            .replace('\r', "");
        let blocks = text
            .split("```yaml\n")
            .skip(1)
            .filter_map(|rest| rest.split("```").next());
        let has = |block: &str, key| block.lines().any(|line| line.starts_with(key));
        for (number, spec) in blocks
            .filter(|block| has(block, "data:") && has(block, "models:"))
            .enumerate()
        {
            let name = page.file_stem().unwrap().to_string_lossy();
            project.write(&format!("analyses/{name}-{}.yaml", number + 1), spec);
        }
    }
    project.run("build", 0).has("tutorial-1").has("spec-1");

    // These specs use every kind of job, so they also show that the cache loses nothing.
    project.run("build --out cached", 0).has(" 0 jobs computed");
    super::assert_same_files(&project.files("output"), &project.files("cached"));
}
