//! Outcomes: their coding, their transformations, and those that are refused.

use tierfit::internals::data::{Factor, Table};
use tierfit::internals::design::Design;
use tierfit::internals::spec::FamilyName::{self, *};
use tierfit::internals::spec::Model;

use crate::{assert_close, linear, model, refusal, table};

fn declared(levels: &[&str], codes: &[u32]) -> Table {
    let levels = levels.iter().map(|level| level.to_string()).collect();
    Table::new(codes.len()).with(
        "y",
        Factor {
            declared: true,
            ..Factor::new(levels, codes.to_vec())
        },
    )
}

#[test]
fn the_event_is_evident_or_asked_for() {
    let binary = model("y ~ 1", Binomial);
    let event = |model: &Model, data: &Table| {
        let design = Design::new(model, data).unwrap();
        (
            design.response.event.unwrap(),
            design.matrices.outcome.clone(),
        )
    };
    for (cells, wanted) in [
        ("1 0 1", "1"),
        ("Yes no Yes", "Yes"),
        ("Y N Y", "Y"),
        ("1 -1 1", "1"),
    ] {
        assert_eq!(
            event(&binary, &table(&[("y", cells)])),
            (wanted.into(), vec![1.0, 0.0, 1.0])
        );
    }
    assert_eq!(
        event(&binary, &declared(&["well", "ill"], &[1, 0])),
        ("ill".into(), vec![1.0, 0.0])
    );
    for cells in ["1 2 1", "ill well ill"] {
        assert!(refusal(&binary, &table(&[("y", cells)])).contains("add `event: "));
    }
    let labelled = Factor {
        declared: true,
        numbers: Some(vec![1.0, 2.0].into()),
        ..Factor::new(vec!["Yes".into(), "No".into()], vec![0, 1])
    };
    assert!(refusal(&binary, &Table::new(2).with("y", labelled)).contains("add `event: "));
    let chosen = Model {
        event: Some("1.0".into()),
        ..binary
    };
    assert_eq!(event(&chosen, &table(&[("y", "1 2 1")])).1, [1.0, 0.0, 1.0]);
}

#[test]
fn categories_keep_their_order() {
    let design = Design::new(&model("y ~ 1", Ordinal), &table(&[("y", "10 -1 2 -2")])).unwrap();
    assert_eq!(design.threshold_names(), ["-2|-1", "-1|2", "2|10"]);
    assert_eq!(
        (&design.matrices.outcome, design.matrices.fixed.ncols()),
        (&vec![3.0, 1.0, 2.0, 0.0], 0)
    );

    let unordered = Model {
        reference: Some("c".into()),
        ..model("y ~ 1", Multinomial)
    };
    let design = Design::new(
        &unordered,
        &declared(&["b", "z", "a", "c", "d"], &[0, 2, 3, 4]),
    )
    .unwrap();
    assert_eq!(
        design.coefficient_names(),
        ["b:(Intercept)", "a:(Intercept)", "d:(Intercept)"]
    );
    assert_eq!(design.matrices.outcome, [1.0, 2.0, 0.0, 3.0]);
    assert_eq!(design.response.empty_categories, ["z"]);
}

#[test]
fn rows_without_trials_are_left_out() {
    let data = table(&[("y", "1 0 2"), ("n", "3 0 2")]);
    let stated = Model {
        trials: Some("n".into()),
        ..model("y ~ 1", Binomial)
    };
    let [stated, paired] = [stated, model("cbind(y, n - y) ~ 1", Binomial)]
        .map(|model| Design::new(&model, &data).unwrap());
    assert_eq!(stated.matrices, paired.matrices);
    assert_eq!(
        (&stated.matrices.weights.sizes, stated.rows.weightless),
        (&Some(vec![3.0, 2.0]), 1)
    );
}

#[test]
fn people_and_spells_expand_into_person_periods() {
    let data = table(&[
        ("from", "0 3 1"),
        ("to", "2 4 2"),
        ("died", "1 1 0"),
        ("x", "5 6 7"),
        ("a", "p q p"),
    ]);
    let people = Design::new(&model("Surv(to, died) ~ a + x:to", Hazard), &data).unwrap();
    assert_eq!(
        people.coefficient_names(),
        ["period1", "period2", "period3", "period4", "aq", "x:to"]
    );
    assert_eq!(
        people.matrices.outcome,
        [0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]
    );
    assert_eq!(
        people.matrices.fixed.column(5).as_slice(),
        [5.0, 10.0, 6.0, 12.0, 18.0, 24.0, 7.0, 14.0]
    );
    assert_eq!(people.table_row(5), 1);

    let spells = Design::new(&model("Surv(from, to, died) ~ x", Hazard), &data).unwrap();
    assert_eq!(
        spells.coefficient_names(),
        ["period1", "period2", "period4", "x"]
    );
    assert_eq!(spells.matrices.outcome, [0.0, 1.0, 1.0, 0.0]);
}

#[test]
fn transformations_are_undone_and_have_their_jacobians() {
    let y = [0.1, 0.25, 0.8];
    let at = |shift: f64| Table::new(3).with("y", y.map(|y| y + shift).to_vec());
    for outcome in [
        "log(y)",
        "log10(y + 1)",
        "sqrt(y)",
        "I(-1/y)",
        "I((y^0.3 - 1)/0.3)",
        "log(y/(1 - y))",
        "asin(sqrt(y))",
        "I(2^y)",
    ] {
        let [down, design, up] =
            [-1e-6, 0.0, 1e-6].map(|shift| linear(&format!("{outcome} ~ 1"), &at(shift)));
        let transform = design.response.transform.as_ref().unwrap();
        assert_eq!(transform.base.to_string(), "y");
        assert_close(
            &Vec::from_iter(design.matrices.outcome.iter().map(|&z| transform.undo(z))),
            &y,
        );
        let slope = |row: usize| (up.matrices.outcome[row] - down.matrices.outcome[row]) / 2e-6;
        let wanted: f64 = (0..3).map(|row| slope(row).abs().ln()).sum();
        assert!(
            (transform.log_jacobian(None) - wanted).abs() < 1e-7,
            "{outcome}"
        );
    }
    let scaled = linear("scale(y) ~ 1", &table(&[("y", "1 3 5")]))
        .response
        .transform
        .unwrap();
    assert_close(
        &[scaled.undo(1.0), scaled.log_jacobian(None)],
        &[5.0, -3.0 * 2_f64.ln()],
    );
    for folded in ["I(y^2) ~ 1", "abs(y) ~ 1", "I(y) ~ 1"] {
        assert_eq!(
            linear(folded, &table(&[("y", "-1 2 3")]))
                .response
                .transform,
            None
        );
    }
}

#[test]
fn outcomes_that_a_family_cannot_have_are_refused() {
    let data = table(&[
        ("y", "0 1 2.5"),
        ("k", "0 1 4"),
        ("n", "2 2 3"),
        ("t", "a b c"),
        ("d", "0 1 1"),
        ("one", "1 1 1"),
    ]);
    let cases: [(&str, FamilyName, &str); 15] = [
        ("y ~ 1", Poisson, "`y` is 2.5"),
        ("I(k - 1) ~ 1", NegativeBinomial, "is -1"),
        ("I(0 * k) ~ 1", Poisson, "nothing to explain"),
        ("y ~ 1", Gamma, "must be positive"),
        ("t ~ 1", Gaussian, "`family: binomial`"),
        ("one ~ 1", Gaussian, "nothing to explain"),
        ("one ~ 1", Binomial, "nothing to explain"),
        ("t ~ 1", Binomial, "has 3: `a`, `b`, `c`"),
        ("cbind(k, n - k) ~ 1", Binomial, "`n - k` is -1"),
        ("cbind(k, n) ~ 1", Poisson, "`family: binomial`"),
        ("t ~ 1", Ordinal, "`factors: {t: "),
        ("d ~ 1", Hazard, "`Surv(period, status)`"),
        ("Surv(k, d) ~ 1", Hazard, "1 or more, but `k` is 0"),
        ("Surv(k, n, d) ~ 1", Hazard, "must end after it starts"),
        ("Surv(n, d) ~ d", Hazard, "cannot predict"),
    ];
    for (formula, family, cause) in cases {
        let message = refusal(&model(formula, family), &data);
        assert!(message.contains(cause), "{formula}: {message}");
    }
    let mut counts = model("k ~ 1", Poisson);
    counts.exposure = Some("d".into());
    assert_eq!(
        Design::new(&counts, &data).unwrap_err().details().keys,
        ["exposure"]
    );
    counts.weights.frequency = Some("y".into());
    assert_eq!(
        Design::new(&counts, &data).unwrap_err().details().keys,
        ["weights", "frequency"]
    );
    let events = Model {
        trials: Some("n".into()),
        ..model("k ~ 1", Binomial)
    };
    assert!(refusal(&events, &data).contains("`k` is 4 and `n` is 3"));
}
