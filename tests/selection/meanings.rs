//! A coefficient is averaged only if it means the same in every model.

use tierfit::internals::results::Code;

use crate::{analyse, assert_near, has_finding, select};

const CO2: &str = "{path: data/co2.csv, steps: [derive: {x: conc, centred: conc - 400, a: Treatment, b: Type, grade: 'cut(uptake, c(0, 20, 35, 50))'}]}";

#[test]
fn one_model_written_twice_averages_only_what_both_spellings_agree_on() {
    for family in ["gaussian", "gamma", "ordinal", "multinomial"] {
        let is_categorical = matches!(family, "ordinal" | "multinomial");
        let outcome = if is_categorical { "grade" } else { "uptake" };
        for (first, second, averaged) in [
            ("a / x", "a * x", &["(Intercept)", "a"][..]),
            ("0 + a + x", "a + x", &["x"]),
            ("0 + a + a:x", "a * x", &[]),
            ("a / b + x", "a * b + x", &["(Intercept)", "a", "x"]),
            ("0 + a:b + x", "a * b + x", &["x"]),
            ("a * x + b", "a * centred + b", &["b"]),
            ("a + x", "a + I(x / 100)", &["a"]),
            ("a * x", "x * a", &["(Intercept)", "a", "x", "a:x"]),
        ] {
            if family == "ordinal" && first.starts_with('0') {
                continue;
            }
            let models = format!(
                "p: {{formula: '{outcome} ~ {first}', family: {family}}}, q: {{extends: p, formula: '{outcome} ~ {second}'}}"
            );
            let results = analyse(CO2, &models, "compare: [p, q], average: true");
            let average = &results.selection["s"].average;
            for (name, coefficient) in average {
                assert!(
                    averaged.contains(&coefficient.meaning.term.as_str()),
                    "{models}: {name}"
                );
                for model in results.models.values() {
                    if let Some(own) = model.coefficients.get(name) {
                        assert_near(
                            coefficient.value.estimate,
                            own.value.estimate.unwrap(),
                            1e-4,
                        );
                    }
                }
            }
            if !is_categorical {
                assert_eq!(average.len(), averaged.len(), "{models}");
                assert_eq!(has_finding(&results, Code::NotAveraged), second != "x * a");
            }
        }
    }
}

#[test]
fn subsets_do_not_average_terms_that_stand_in_for_one_another() {
    let models = "m: {formula: mpg ~ wt + hp + I(wt + hp / 100) + qsec}";
    let search = select("mtcars", models, "subsets_of: m, average: true");
    assert_eq!(
        Vec::from_iter(search.average.keys()),
        ["(Intercept)", "qsec"]
    );
    let nested = select(
        CO2,
        "m: {formula: uptake ~ a / x}",
        "subsets_of: m, average: true",
    );
    assert_eq!(
        (nested.n_models, nested.not_averaged),
        (3, vec!["a".to_owned()])
    );
}

#[test]
fn a_subset_keeps_its_constant_when_it_loses_the_factor_that_held_it() {
    let search = |terms: &str, keys: &str| {
        let model = format!("m: {{formula: 'uptake ~ {terms}'}}");
        analyse(
            CO2,
            &model,
            &format!("subsets_of: m, average: true, {keys}"),
        )
    };
    let (means, differences) = (search("0 + a + b + x", ""), search("a + b + x", ""));
    let [own, other] = [&means, &differences].map(|results| &results.selection["s"]);
    assert_eq!(
        (&own.models, &own.importance),
        (&other.models, &other.importance)
    );
    assert_eq!(own.average["x"], other.average["x"]);
    assert_eq!(own.not_averaged, ["(Intercept)", "a"]);
    assert_eq!(own.best_model, "m");
    let kept = search("0 + a + x", "keep: a");
    assert_eq!(kept.selection["s"].average.len(), 3);
    assert_eq!(search("0 + a:b + x", "").selection["s"].n_models, 2);
}
