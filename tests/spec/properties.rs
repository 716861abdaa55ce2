//! No text, however mangled, does worse than get a refusal with a line that exists.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SPEC: &str = r#"title: "Élèves"
data: {path: d.csv, factors: {sector: [Public, Catholic]}}
models:
  a: &keys
    formula: >-
      y ~ x +
      (1 | g)
  b: {extends: a, formula: '. ~ . + log(z)', filter: z > 0}
  c: *keys
accept:
  - {code: singular_fit, reason: planned}
"#;

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_mangled_spec_is_read_or_refused_with_a_line(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, "[-\\[\\]{}:,&*!|>'\"#%`~?\t\n\r é中\u{85}\u{2028}\0a1]{0,3}"), 1..4),
    ) {
        let mut letters: Vec<char> = SPEC.chars().collect();
        for (at, removed, added) in edits {
            let at = at.index(letters.len());
            letters.splice(at..(at + removed).min(letters.len()), added.chars());
        }
        crate::laws::spec(&String::from_iter(letters));
    }
}
