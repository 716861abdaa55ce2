//! What must hold for any bytes at all. The property tests and the fuzzer both check it.

use tierfit::internals::data::{Needs, load};
use tierfit::internals::formula::Formula;
use tierfit::internals::spec::Data;

/// A file is refused, or gives columns of one length, with finite numbers and distinct levels.
pub(crate) fn file(bytes: &[u8], keys: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("data"), bytes).unwrap();
    let data: Data = serde_yaml::from_str(&format!("path: data\n{keys}")).unwrap();
    let mut needs = Needs::default();
    needs.formula(&Formula::parse("y ~ x + (1 | g)").unwrap());
    let Ok(loaded) = load(&data, folder.path(), &needs) else {
        return;
    };
    let table = loaded.table;
    assert!((0..table.n_rows()).all(|row| table.place(row).is_some_and(|place| place.line > 0)));
    for name in table.names() {
        if let Ok(column) = table.column(name) {
            assert_eq!(column.len(), table.n_rows());
            assert!(
                !column
                    .numbers()
                    .unwrap_or_default()
                    .iter()
                    .any(|x| x.is_infinite())
            );
        }
        if let Ok(groups) = table.grouping(name) {
            assert_eq!(groups.codes.len(), table.n_rows());
            let mut levels = groups.levels.to_vec();
            levels.sort();
            assert!(levels.is_sorted_by(|a, b| a < b));
        }
    }
}

/// Keys that lead through each step.
pub(crate) const KEYS: [&str; 5] = [
    "",
    "decimal: comma\nmissing: [-9]\nskip_lines: [2]",
    "steps: [lengthen: {stubs: [y, g], index: t}]",
    "steps: [join: {path: data, on: g, unmatched: drop}, filter: x > 0]",
    "steps: [derive: {z: 'center(y, g)'}]\nfactors: {x: [1, a, 01]}",
];
