//! Broken formulas, and those past a limit.

use tierfit::internals::formula::{Expr, Formula, MAX_CHAIN, MAX_NESTING};

#[test]
fn a_fault_is_named_and_underlined() {
    for (text, underlined, words) in [
        ("y ~ x + (1 | g", "(", "never closed"),
        ("y ~ x + 1 | g", "|", "its own brackets"),
        ("y ~ x)", ")", "closes nothing"),
        ("y ~ x +", "+", "nothing follows"),
        ("y ~ body mass", "mass", "backticks"),
        ("y ~ x + x^2", "x^2", "I(x^2)"),
        ("y ~ x > 3", ">", "I()"),
        ("y ~ 2 * x", "2", "I()"),
        ("y ~ 1/x", "/", "I(1/x)"),
        ("y ~ 2nd", "2nd", "backticks"),
        ("y ~ x − z", "−", "minus"),
        ("y ~ I(g == “a”)", "“", "straight quotes"),
        ("y ~ d$x", "$", "without its data set"),
        ("y ~ age + sex - agee", "agee", "did you mean `age`"),
        ("y ~ x + y", "y", "also a predictor"),
        ("y ~ .", ".", "extends"),
        ("y ~ x * (1 | g)", "1 | g", "interaction"),
        ("y ~ s(x):g", "s(x)", "interaction"),
        ("y ~ (0 | g)", "0 | g", "needs an effect"),
        ("y ~ (1 | g | h)", "|", "one bar"),
        ("y ~ x ~ z", "~", "has one"),
        ("\"y\" ~ x", "\"y\"", "names no column"),
        ("y ~ I(1 < x < 5)", "<", "chained"),
    ] {
        let error = Formula::parse(text).unwrap_err();
        assert!(error.to_string().contains(words), "{text}: {error}");
        assert_eq!(
            &text[error.details().span.clone().unwrap()],
            underlined,
            "{text}"
        );
    }
    assert!(
        Formula::parse("y = x")
            .unwrap_err()
            .to_string()
            .contains("no `~`")
    );
    assert!(
        Expr::parse("sex = 'F'")
            .unwrap_err()
            .to_string()
            .contains("`==`")
    );
}

fn joined(count: usize, separator: &str) -> String {
    Vec::from_iter((0..count).map(|at| format!("x{at}"))).join(separator)
}

#[test]
fn what_would_explode_is_refused() {
    let nested = |open: &str| format!("{}x{}", open.repeat(9000), ")".repeat(9000));
    for right in [
        nested("("),
        nested("log("),
        nested("(1|"),
        format!("I({}x)", "-".repeat(9000)),
        format!("I({})", joined(9000, "^")),
        format!("I({})", joined(9000, "+")),
        joined(40, "*"),
        format!("({})^30", joined(60, "+")),
        format!("({} | {})", joined(12, "*"), joined(12, "*")),
        joined(9000, "/"),
        joined(20_000, "+"),
    ] {
        let error = Formula::parse(&format!("y ~ {right}")).unwrap_err();
        assert!(error.to_string().contains("limit"), "{error}");
    }
}

#[test]
fn updates_cannot_grow_without_end() {
    for change in ["log(.) ~ .", "I(. + .) ~ ."] {
        let first = Formula::parse("y ~ x").unwrap();
        let last = (0..100).try_fold(first, |formula, _| formula.update(change));
        assert!(last.unwrap_err().to_string().contains("limit"));
    }
}

#[test]
fn large_formulas_within_the_limits_are_read() {
    let n_terms = |right: String| {
        Formula::parse(&format!("y ~ {right}"))
            .unwrap()
            .fixed
            .terms
            .len()
    };
    assert_eq!(n_terms(joined(5000, " + ")), 5000);
    assert_eq!(
        n_terms(format!("({})^2", joined(100, "+"))),
        100 + 100 * 99 / 2
    );
    assert_eq!(n_terms("(a + b)^1000000000".into()), 3);
    assert_eq!(n_terms(format!("I({})", joined(MAX_CHAIN - 1, "+"))), 1);
    let depth = MAX_NESTING - 2;
    assert_eq!(
        n_terms(format!("{}x{}", "(".repeat(depth), ")".repeat(depth))),
        1
    );
}
