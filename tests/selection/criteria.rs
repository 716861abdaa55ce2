//! Rankings by information criteria, subsets and averages.

use tierfit::internals::results::Code;

use crate::{analyse, assert_near, has_finding, results, select};

#[test]
fn a_least_squares_subset_is_the_model_of_its_own_formula() {
    let weights = "weights: {precision: gear, frequency: carb}";
    let terms = "factor(cyl) * wt + hp + I(2 * wt - hp) + offset(qsec)";
    let search = select(
        "mtcars",
        &format!("full: {{formula: mpg ~ {terms}, {weights}}}"),
        "subsets_of: full",
    );
    assert_eq!(search.n_models, 20);
    let model = |(id, key): (usize, &String)| {
        format!("m{id}: {{formula: mpg ~ {key} + offset(qsec), {weights}}}")
    };
    let models: Vec<String> = search.models.keys().enumerate().map(model).collect();
    let alone = results(&format!(
        "data: data/mtcars.csv\nmodels: {{{}}}",
        models.join(", ")
    ));
    for (subset, model) in search.models.values().zip(alone.models.values()) {
        assert_eq!(subset.n_params, Some(model.n_params), "{}", model.formula);
        assert_near(subset.aicc, model.aicc.unwrap(), 1e-10);
        for (name, value) in subset
            .coefficients
            .iter()
            .filter_map(|(name, value)| Some((name, (*value)?)))
        {
            assert_near(model.coefficients[name].value.estimate, value, 1e-8);
        }
    }
    assert_near(
        search
            .models
            .values()
            .map(|model| model.weight.unwrap())
            .sum::<f64>(),
        1.0,
        1e-12,
    );
}

#[test]
fn subsets_keep_what_lies_beneath_their_terms() {
    for (terms, keys, count) in [
        ("wt * hp * am", "", 19),
        ("hp + I((hp - 100)^2) + I(scale(hp)^3)", "", 4),
        ("wt + hp + I(wt * hp) + log(hp)", "", 10),
        ("(hp + I(hp^2)) * am", "", 9),
        ("wt + hp + am + qsec", "max_terms: 2", 11),
        ("wt * hp + am + qsec", "keep: 'hp : wt', max_terms: 4", 3),
    ] {
        let search = select(
            "mtcars",
            &format!("m: {{formula: mpg ~ {terms}}}"),
            &format!("subsets_of: m, {keys}"),
        );
        assert_eq!(
            (search.n_models, search.details.ranking.keys.len()),
            (count, count),
            "{terms}"
        );
    }
}

#[test]
fn the_best_subset_stands_in_for_a_model() {
    let results = results(
        "data: data/mtcars.csv\nmodels: {m: {formula: mpg ~ wt + drat + hp}}\nselection: {s: {subsets_of: m, criterion: bic}}\n\
         effects: {e: {model: s, slope: wt}}",
    );
    let best = &results.models[&results.selection["s"].best_model];
    assert_eq!(
        (best.formula.as_str(), best.selected_by.as_deref()),
        ("mpg ~ wt + hp", Some("s"))
    );
    assert_eq!(
        (results.effects.len(), &results.models["m"].selected_by),
        (1, &None)
    );
}

#[test]
fn a_winner_can_enter_a_later_selection() {
    let results = results(
        "data: data/mtcars.csv\nmodels: {m: {formula: mpg ~ wt + drat + hp}, none: {formula: mpg ~ 1}}\n\
         selection: {search: {subsets_of: m, criterion: bic}, s: {compare: [m, search, none], criterion: lrt}}",
    );
    assert_eq!(
        Vec::from_iter(results.selection["s"].models.keys()),
        ["none", "search", "m"]
    );
    assert_eq!(
        results.selection["s"].best_model,
        results.selection["search"].best_model
    );
}

#[test]
fn qaicc_takes_its_dispersion_from_the_largest_model() {
    let search = select(
        "warpbreaks",
        "m: {formula: breaks ~ wool * tension, family: poisson}",
        "subsets_of: m, criterion: qaicc",
    );
    assert_near(search.dispersion, 3.7638813293, 1e-5);
    assert_near(search.models["tension"].qaicc, 141.94877017, 1e-5);
}

#[test]
fn predictions_are_averaged_on_the_outcomes_scale() {
    let model = "m: {formula: vs ~ mpg + wt, family: binomial}";
    let search = select(
        "mtcars",
        model,
        "subsets_of: m, criterion: aic, average: true, at: {mpg: 20}",
    );
    assert_near(search.predictions[0].value.estimate, 0.44497023245, 1e-6);
    assert_near(search.predictions[0].value.std_error, 0.12274095173, 1e-5);
}

#[test]
fn an_average_of_listed_models_equals_that_of_the_same_subsets() {
    let models = "a: {formula: mpg ~ 1}, b: {formula: mpg ~ qsec}, c: {formula: mpg ~ drat}, d: {formula: mpg ~ qsec + drat}";
    let [listed, searched] = ["compare: [a, b, c, d]", "subsets_of: d"]
        .map(|keys| select("mtcars", models, &format!("{keys}, average: true")));
    let estimates = |selection: &tierfit::internals::results::selection::Selection| -> Vec<_> {
        selection
            .average
            .values()
            .map(|c| c.value)
            .chain(selection.predictions.iter().map(|p| p.value))
            .collect()
    };
    assert_eq!(
        (estimates(&listed).len(), estimates(&searched).len()),
        (6, 6)
    );
    for (listed, searched) in estimates(&listed).into_iter().zip(estimates(&searched)) {
        assert_near(listed.estimate, searched.estimate.unwrap(), 1e-9);
        assert_near(listed.std_error, searched.std_error.unwrap(), 1e-6);
    }
}

#[test]
fn terms_whose_meaning_changes_are_not_averaged() {
    for (first, second, keys, left_out) in [
        (
            "mpg ~ 1",
            "mpg ~ wt * am + hp",
            "subsets_of: b",
            &["wt", "am"][..],
        ),
        (
            "mpg ~ 1",
            "mpg ~ wt * am + hp",
            "subsets_of: b, keep: 'wt:am'",
            &[],
        ),
        (
            "mpg ~ hp + wt",
            "mpg ~ hp + I(hp^2) + wt",
            "compare: [a, b]",
            &["hp"],
        ),
        (
            "mpg ~ poly(hp, 2) + wt",
            "mpg ~ hp + wt",
            "compare: [a, b]",
            &["(Intercept)", "poly(hp, 2)", "hp"],
        ),
        (
            "log(mpg) ~ wt",
            "mpg ~ wt",
            "compare: [a, b]",
            &["(Intercept)", "wt"],
        ),
    ] {
        let results = analyse(
            "mtcars",
            &format!("a: {{formula: '{first}'}}, b: {{formula: '{second}'}}"),
            &format!("{keys}, average: true"),
        );
        let selection = &results.selection["s"];
        assert_eq!(selection.not_averaged, left_out);
        assert!(
            left_out
                .iter()
                .all(|term| !selection.average.contains_key(*term))
        );
        assert_eq!(
            has_finding(&results, Code::NotAveraged),
            !left_out.is_empty()
        );
    }
}

#[test]
fn models_are_ranked_on_their_common_rows_and_one_scale() {
    let models = "a: {formula: log(mpg) ~ wt}, b: {formula: mpg ~ wt, filter: cyl > 4}, c: {formula: I(1000 * mpg) ~ wt}";
    let results = analyse("mtcars", models, "compare: [a, b, c]");
    let selection = &results.selection["s"];
    assert!(selection.rescaled && has_finding(&results, Code::DifferentRows));
    assert_eq!((selection.n_obs, results.models["a"].n_obs), (21, 32));
    assert_near(
        selection.models["c"].aicc,
        results.models["b"].aicc.unwrap(),
        1e-10,
    );
}

#[test]
fn a_model_with_no_criterion_is_reported() {
    let models = "a: {formula: mpg ~ wt, filter: cyl == 6}, b: {extends: a, formula: . ~ . + hp + qsec + drat}";
    let results = analyse("mtcars", models, "compare: [a, b]");
    assert!(results.selection["s"].failures["b"].contains("AICc needs"));
    assert!(has_finding(&results, Code::NotConverged));
}

#[test]
fn every_family_can_be_searched_and_averaged() {
    let housing = "{path: data/housing.csv, factors: {Sat: [Low, Medium, High]}}";
    for (data, model) in [
        (
            housing,
            "formula: Sat ~ Infl + Cont, family: ordinal, weights: {frequency: Freq}",
        ),
        (
            housing,
            "formula: Sat ~ Infl + Cont, family: multinomial, weights: {frequency: Freq}",
        ),
        (
            "rats_periods",
            "formula: 'Surv(period, status) ~ rx + litter', family: hazard",
        ),
        (
            "warpbreaks",
            "formula: breaks ~ wool + tension, family: negative_binomial",
        ),
        (
            "mtcars",
            "formula: 'mpg ~ s(hp, k = 5) + wt', family: gamma",
        ),
        (
            "cbpp",
            "formula: incidence ~ period + size + (1 | herd), family: binomial, trials: size",
        ),
    ] {
        let results = analyse(
            data,
            &format!("m: {{{model}}}"),
            "subsets_of: m, average: true",
        );
        let selection = &results.selection["s"];
        assert_eq!(selection.models.len(), 4, "{model}");
        assert_near(
            selection.models[0].aicc,
            results.models[&selection.best_model].aicc.unwrap(),
            1e-6,
        );
        assert!(
            selection
                .predictions
                .iter()
                .all(|prediction| prediction.value.conf_low < prediction.value.estimate),
            "{model}"
        );
    }
}
