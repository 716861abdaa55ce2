//! The laws, on text made at random.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tierfit::internals::formula::Formula;

use crate::laws;

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "a", "b", "x", "g", "d", "0", "1", "2", "1e", ".", "+", "-", "*", "/", ":", "^", "(", "(", ")", ")",
    "|", "||", "~", ",", "=", "==", "<", "!", "&", "%in%", " ", "`", "'", "\\", "é", "log(", "s(", "offset(",
];
const LEAVES: &[&str] = &[
    "x",
    "a",
    "b",
    "d",
    "g",
    "0",
    "1",
    "2.5",
    "'u'",
    "NA",
    "TRUE",
    "c(1, 2, Inf)",
    "1:3",
];
const OPERATORS: &[&str] = &["+", "-", "*", "/", "^", "%%", "%in%", "==", "<", "&", "|"];
#[rustfmt::skip]
const FUNCTIONS: &[&str] = &[
    "log", "round", "pmin", "ifelse", "is.na", "factor", "as.numeric", "relevel", "cut", "recode",
    "year", "mean", "center", "scale", "sd", "sum", "median", "count", "row_number",
];

fn expressions() -> impl Strategy<Value = String> {
    select(LEAVES)
        .prop_map(String::from)
        .prop_recursive(3, 12, 3, |inner| {
            let arguments = prop::collection::vec(inner.clone(), 0..4);
            prop_oneof![
                (inner.clone(), select(OPERATORS), inner)
                    .prop_map(|(a, by, b)| format!("({a} {by} {b})")),
                (select(FUNCTIONS), arguments)
                    .prop_map(|(name, all)| format!("{name}({})", all.join(", "))),
            ]
        })
}

fn sums() -> impl Strategy<Value = String> {
    let variable = select(&["a", "b", "c", "d", "log(e)"][..]).prop_map(String::from);
    variable.prop_recursive(3, 8, 2, |inner| {
        let operator = select(&["+", "*", ":", "/"][..]);
        (inner.clone(), operator, inner).prop_map(|(a, by, b)| format!("({a} {by} {b})"))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_tokens_are_read_or_refused(tokens in prop::collection::vec(select(TOKENS), 0..9)) {
        let text = tokens.concat();
        laws::expression(&text);
        laws::formula(&text);
        laws::formula(&format!("y ~ {text}"));
    }

    #[test]
    fn any_characters_are_read_or_refused(characters in prop::collection::vec(any::<char>(), 0..12)) {
        let text = String::from_iter(characters);
        laws::expression(&text);
        laws::formula(&format!("y ~ `{text}`"));
    }

    #[test]
    fn any_expression_is_calculated_or_refused(text in expressions()) {
        laws::expression(&text);
    }

    #[test]
    fn crossing_is_both_sides_and_their_interaction(a in sums(), b in sums()) {
        let crossed = format!("y ~ {a} * {b}");
        laws::formula(&crossed);
        prop_assert_eq!(Formula::parse(&crossed), Formula::parse(&format!("y ~ {a} + {b} + {a}:{b}")));
    }

    #[test]
    fn updating_is_writing_it_out(a in sums(), b in sums()) {
        let updated = Formula::parse(&format!("y ~ {a}")).unwrap().update(&format!(". ~ . + {b}"));
        prop_assert_eq!(updated, Formula::parse(&format!("y ~ {a} + {b}")));
    }
}
