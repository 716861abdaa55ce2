//! What must hold for any text at all. The property tests and the fuzzer both check it.

use tierfit::Error;
use tierfit::internals::data::{Column, Factor, Table};
use tierfit::internals::formula::{Expr, Formula};

fn points_into(error: &Error, text: &str) {
    if let Some(span) = error.details().span.clone() {
        assert!(text.get(span).is_some(), "{text}: {error}");
    }
}

/// The terms, whatever the order within an interaction, which writing a formula out may change.
fn term_sets(formula: &Formula) -> Vec<Vec<String>> {
    let names = |term: &tierfit::internals::formula::Term| {
        let mut names = Vec::from_iter(term.variables.iter().map(|each| format!("{each:#}")));
        names.sort();
        names
    };
    formula.fixed.terms.iter().map(names).collect()
}

/// A formula is refused with a span in its text, or means the same when written term by term.
pub(crate) fn formula(text: &str) {
    let parent = Formula::parse("y ~ a * b + s(x) + offset(d) + (x | g)").unwrap();
    for parsed in [Formula::parse(text), parent.update(text)] {
        let formula = match parsed {
            Ok(formula) => formula,
            Err(error) => {
                points_into(&error, text);
                continue;
            }
        };
        for expr in formula.predictors().flat_map(Expr::descendants) {
            assert!(text.get(expr.span.clone()).is_some(), "{text}");
        }
        match Formula::parse(formula.edited(|_| ()).text()) {
            Ok(again) => {
                assert_eq!(term_sets(&again), term_sets(&formula), "{text}");
                assert_eq!(again.fixed.intercept, formula.fixed.intercept, "{text}");
                assert_eq!(
                    (&again.response, &again.offsets),
                    (&formula.response, &formula.offsets)
                );
            }
            Err(error) => assert!(error.to_string().contains("limit"), "{text}: {error}"),
        }
    }
}

/// An expression reads back from its own text, and gives a value a row that is never infinite.
pub(crate) fn expression(text: &str) {
    let expr = match Expr::parse(text) {
        Ok(expr) => expr,
        Err(error) => return points_into(&error, text),
    };
    assert_eq!(Expr::parse(&format!("{expr:#}")).as_ref(), Ok(&expr));
    let table = Table::new(4)
        .with("x", vec![-1.5, 0.0, 1e300, f64::NAN])
        .with("a", vec![1.0, 2.0, 2.0, 3.0])
        .with("b", vec![Some(true), None, Some(false), Some(true)])
        .with(
            "d",
            Column::Date(vec![0.0, 18_000.5, f64::NAN, -1e6].into()),
        )
        .with(
            "g",
            Factor::of_texts([Some("u"), Some("v"), None, Some("u")]),
        );
    for table in [table.select(&[]), table] {
        match table.evaluate(&expr) {
            Ok(column) => {
                assert_eq!(column.len(), table.n_rows(), "{text}");
                let numbers = column.numbers().unwrap_or_default();
                assert!(!numbers.iter().any(|x| x.is_infinite()), "{text}");
                let mut levels = column.to_factor().levels.to_vec();
                levels.sort();
                assert!(levels.is_sorted_by(|a, b| a < b), "{text}");
            }
            Err(error) => points_into(&error, text),
        }
    }
}
