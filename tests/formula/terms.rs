//! What formulas expand into.

use tierfit::internals::formula::{Formula, Term};

/// Each formula with the intercept and the labels that `terms()` gives it in R 4.
#[rustfmt::skip]
const FROM_R: &[(&str, bool, &str)] = &[
    ("y ~ a * b * c", true, "a; b; c; a:b; a:c; b:c; a:b:c"),
    ("y ~ (a + b + c)^2 - b:c", true, "a; b; c; a:b; a:c"),
    ("y ~ b:a + a + b", true, "a; b; b:a"),
    ("y ~ a/b/c", true, "a; a:b; a:b:c"),
    ("y ~ (a + b)/c", true, "a; b; a:b:c"),
    ("y ~ a/(b + c)", true, "a; a:b; a:c"),
    ("y ~ a + b %in% a", true, "a; a:b"),
    ("y ~ (a + b) * (c + d)", true, "a; b; c; d; a:c; a:d; b:c; b:d"),
    ("y ~ (a + b):(c + d)", true, "a:c; a:d; b:c; b:d"),
    ("y ~ a * b - a", true, "b; a:b"),
    ("y ~ 0 + a", false, "a"),
    ("y ~ a - 1", false, "a"),
    ("y ~ -1 + a", false, "a"),
    ("y ~ a + 0 + 1", true, "a"),
    ("y ~ a - 0", true, "a"),
    ("y ~ (a + b + c + d)^3", true, "a; b; c; d; a:b; a:c; a:d; b:c; b:d; c:d; a:b:c; a:b:d; a:c:d; b:c:d"),
    ("y ~ a + a + a:a", true, "a"),
    ("y ~ a:b + b:a", true, "a:b"),
    ("y ~ a * b / c", true, "a; b; a:b; a:b:c"),
    ("y ~ log(x+1) * I(z^2)", true, "log(x + 1); I(z^2); log(x + 1):I(z^2)"),
    ("y ~ I(a/b) + I(a*b) + I(-a) + I(a%%2) + I((a+b)/2)", true, "I(a/b); I(a * b); I(-a); I(a%%2); I((a + b)/2)"),
    ("y ~ poly(x,2,raw=TRUE) + I(g=='a') + I(a>1&!b)", true, r#"poly(x, 2, raw = TRUE); I(g == "a"); I(a > 1 & !b)"#),
    ("y ~ I(a %in% c(1,2))", true, "I(a %in% c(1, 2))"),
    ("y ~ 1", true, ""),
];

fn parse(text: &str) -> Formula {
    Formula::parse(text).unwrap()
}

fn labels(terms: &[Term]) -> String {
    Vec::from_iter(terms.iter().map(Term::to_string)).join("; ")
}

#[test]
fn terms_have_the_order_and_names_of_r() {
    for (text, intercept, expected) in FROM_R {
        let formula = parse(text);
        assert_eq!(labels(&formula.fixed.terms), *expected, "{text}");
        assert_eq!(formula.fixed.intercept, *intercept, "{text}");
    }
}

#[test]
fn names_lose_their_backticks_and_numbers_keep_their_spelling() {
    let formula = parse("`score %` ~ log(`dosis (niño)`) + I(x * 1.50 + 1e3) + größe");
    assert_eq!(
        labels(&formula.fixed.terms),
        "log(dosis (niño)); I(x * 1.50 + 1e3); größe"
    );
    assert_eq!(formula.columns(), ["score %", "dosis (niño)", "x", "größe"]);
    assert_eq!(
        format!("{:#}", formula.fixed.terms[0]),
        "log(`dosis (niño)`)"
    );
}

#[test]
fn a_column_named_like_a_calculation_is_another_variable() {
    assert_eq!(parse("y ~ `log(x)` + log(x)").fixed.terms.len(), 2);
}

#[test]
fn random_terms_expand_their_nesting() {
    let formula = parse("y ~ x + (x | a/b/c) + (0 + z + w || d) + (1 | e:f) + (x | a)");
    let random = Vec::from_iter(formula.random.iter().map(ToString::to_string));
    let expected = [
        "(x | a)",
        "(x | a:b)",
        "(x | a:b:c)",
        "(0 + z + w || d)",
        "(1 | e:f)",
    ];
    assert_eq!(random, expected);
    assert!(formula.fixed.intercept);
    assert_eq!(formula.grouping_columns(), ["a", "b", "c", "d", "e", "f"]);
}

#[test]
fn offsets_smooths_and_outcomes_are_set_apart() {
    let formula = parse("cbind(k, n - k) ~ s(t) + x + offset(log(e))");
    assert_eq!(
        formula
            .response
            .as_ref()
            .unwrap()
            .as_call("cbind")
            .unwrap()
            .len(),
        2
    );
    assert_eq!(labels(&formula.fixed.terms), "x");
    assert_eq!(formula.smooths[0].to_string(), "s(t)");
    assert_eq!(formula.offsets[0].to_string(), "log(e)");
    assert_eq!(parse("~ mined").response, None);
}

#[test]
fn an_update_builds_on_its_parent() {
    let parent = parse("y ~ 0 + a * b + s(t) + offset(e) + (1 | g)");
    for (change, expected) in [
        (
            ". ~ . + x",
            "y ~ 0 + a + b + x + a:b + s(t) + offset(e) + (1 | g)",
        ),
        ("~ . - a:b - s(t) + 1", "y ~ a + b + offset(e) + (1 | g)"),
        (
            "log(.) ~ . - (1 | g) - offset(e) + (a | g)",
            "log(y) ~ 0 + a + b + a:b + s(t) + (a | g)",
        ),
        (". ~ x", "y ~ x"),
        ("z ~ x*w", "z ~ x*w"),
    ] {
        assert_eq!(parent.update(change).unwrap().text(), expected);
    }
    assert_eq!(
        parse("a - b ~ x").update("2 * . ~ .").unwrap().text(),
        "2 * (a - b) ~ x"
    );
    assert_eq!(
        parse("y ~ a + b").update(". ~ .^2").unwrap().text(),
        "y ~ a + b + a:b"
    );
}

#[test]
fn an_update_keeps_the_names_of_interactions_and_its_own_spans() {
    let change = ". ~ . + extra";
    let child = parse("outcome ~ b:a + a + b").update(change).unwrap();
    assert_eq!(labels(&child.fixed.terms), "a; b; extra; b:a");
    let spans = Vec::from_iter(child.fixed.terms.iter().map(|term| &change[term.span()]));
    assert_eq!(spans, [".", ".", "extra", "."]);
}

#[test]
fn a_subset_is_written_out() {
    let subset = parse("y ~ a * b + (1 | g)").edited(|parts| parts.fixed.terms.clear());
    assert_eq!(subset.text(), "y ~ 1 + (1 | g)");
}
