//! Rankings by held-out prediction.

use tierfit::internals::results::Code;
use tierfit::internals::results::selection::Score;

use crate::{analyse, assert_near, has_finding, select};

#[test]
fn a_binary_outcome_has_its_own_scores() {
    let selection = select(
        "mtcars",
        "m: {formula: vs ~ mpg, family: binomial}",
        "compare: m, criterion: leave_one_out",
    );
    assert_eq!(selection.validation.unwrap().ranked_by, Score::LogLoss);
    assert_near(selection.models["m"].log_loss, 0.49357876028, 1e-6);
    assert_near(selection.models["m"].brier, 0.14979034118, 1e-6);
    assert_near(selection.models["m"].auc, 0.86111111111, 1e-9);
}

#[test]
fn a_transformed_outcome_is_scored_on_its_own_scale() {
    let models = "line: {formula: mpg ~ hp}, logged: {formula: 'log(mpg) ~ poly(hp, 2)'}";
    let selection = select(
        "mtcars",
        models,
        "compare: [line, logged], criterion: leave_one_out",
    );
    assert_near(selection.models["logged"].rmse, 3.1457296872, 1e-9);
    assert_near(selection.models["logged"].mae, 2.3593072006, 1e-9);
    assert_near(selection.models["logged"].r_squared, 0.71878648427, 1e-9);
    assert_near(
        selection.models["line"].delta_std_error,
        0.56255593438,
        1e-9,
    );
}

#[test]
fn leverages_give_what_refits_would() {
    let weights = "weights: {precision: gear, frequency: carb}";
    // `scale()` is learnt in each fold, so that model is refitted.
    let models = format!(
        "a: {{formula: mpg ~ hp + offset(wt), {weights}}}, b: {{formula: mpg ~ scale(hp) + offset(wt), {weights}}}"
    );
    let selection = select(
        "mtcars",
        &models,
        "compare: [a, b], criterion: leave_one_out",
    );
    assert_near(
        selection.models["a"].rmse,
        selection.models["b"].rmse.unwrap(),
        1e-10,
    );
    let dealt = select(
        "mtcars",
        &models,
        &format!("compare: a, criterion: kfold, folds: {}", selection.n_obs),
    );
    assert_near(
        dealt.models["a"].rmse,
        selection.models["a"].rmse.unwrap(),
        1e-10,
    );
    assert_near(
        dealt.models["a"].std_error,
        selection.models["a"].std_error.unwrap(),
        1e-10,
    );
}

#[test]
fn a_mean_is_learnt_inside_the_fold() {
    let models = "a: {formula: mpg ~ 0 + offset(0 * wt + mean(hp))}";
    let rmse = select(
        "mtcars",
        models,
        "compare: a, criterion: leave_one_out, hold_out: am",
    )
    .models["a"]
        .rmse
        .unwrap();
    // Each gearbox is predicted by the other's mean horsepower, and has this mean and sum of squares.
    let squares = 19.0 * (17.147_368_421_f64 - 126.846_153_846).powi(2)
        + 264.587_368_421
        + 13.0 * (24.392_307_692_f64 - 160.263_157_895).powi(2)
        + 456.309_230_769;
    assert_near(rmse, (squares / 32.0).sqrt(), 1e-9);
}

#[test]
fn standard_errors_do_not_shrink_with_repeats() {
    let error = |keys: &str| {
        let models = "a: {formula: mpg ~ wt}, b: {formula: mpg ~ 1}";
        select("mtcars", models, &format!("compare: [a, b], {keys}")).models["b"]
            .delta_std_error
            .unwrap()
    };
    assert_near(
        error("criterion: kfold, repeats: 30"),
        error("criterion: kfold"),
        0.1,
    );
    assert_near(
        error("criterion: bootstrap"),
        error("criterion: kfold"),
        0.15,
    );
}

#[test]
fn results_do_not_depend_on_the_threads_or_the_other_models() {
    let models = "a: {formula: accel ~ times, method: tree}, b: {formula: accel ~ times}";
    let run = |threads: usize, compare: &str| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            select(
                "mcycle",
                models,
                &format!("compare: {compare}, criterion: kfold, repeats: 2"),
            )
        })
    };
    assert_eq!(run(1, "[a, b]"), run(3, "[a, b]"));
    assert_eq!(
        run(1, "[b, a]").models["a"].rmse,
        run(1, "a").models["a"].rmse
    );
}

#[test]
fn a_new_group_is_predicted_without_its_own_effects() {
    let models =
        "mixed: {formula: Reaction ~ Days + (1 | Subject)}, pooled: {formula: Reaction ~ Days}";
    // In a balanced design the two have the same coefficients.
    for criterion in ["kfold, folds: 6", "bootstrap, repeats: 8"] {
        let selection = select(
            "sleepstudy",
            models,
            &format!("compare: [mixed, pooled], hold_out: Subject, criterion: {criterion}"),
        );
        assert_near(
            selection.models["mixed"].rmse,
            selection.models["pooled"].rmse.unwrap(),
            1e-9,
        );
        assert!(!selection.validation.unwrap().within_groups);
    }
    let by_rows = select(
        "sleepstudy",
        models,
        "compare: [mixed, pooled], criterion: kfold, folds: 5",
    );
    assert!(by_rows.best == "mixed" && by_rows.validation.unwrap().within_groups);
}

#[test]
fn whole_groups_are_held_out_where_the_models_differ_in_a_predictor_of_them() {
    let run = |first: &str, second: &str, keys: &str| {
        let models = format!(
            "a: {{formula: uptake ~ {first}, variance_intervals: wald}}, b: {{extends: a, formula: uptake ~ {second}}}"
        );
        select("co2", &models, &format!("criterion: kfold, {keys}"))
    };
    let (small, large) = ("conc + (1 | Plant)", "conc + Type + (1 | Plant)");
    for (first, second, keys, wanted) in [
        (small, large, "compare: [a, b]", &["Type"][..]),
        ("conc + Type", small, "compare: [a, b]", &["Type"]),
        (
            large,
            "conc * Type + (1 | Plant)",
            "compare: [a, b]",
            &["Type"],
        ),
        (small, large, "subsets_of: b", &["Type"]),
        (small, large, "subsets_of: b, keep: Type", &[]),
        (small, large, "compare: [a, b], within_groups: true", &[]),
        (
            large,
            "log(conc) + Type + (1 | Plant)",
            "compare: [a, b]",
            &[],
        ),
        (small, "conc + Plant", "compare: [a, b]", &[]),
    ] {
        let validation = run(first, second, &format!("folds: 3, {keys}"))
            .validation
            .unwrap();
        assert_eq!(validation.held_out_for, wanted, "{second}: {keys}");
        assert_eq!(
            validation.hold_out.as_deref(),
            wanted.first().map(|_| "Plant")
        );
        assert_eq!(validation.within_groups, wanted.is_empty());
    }
    let chosen = run(small, large, "compare: [a, b], folds: 20");
    let named = run(small, large, "compare: [a, b], folds: 12, hold_out: Plant");
    assert_eq!(chosen.models, named.models);
}

#[test]
fn the_coding_of_categories_changes_no_score() {
    let data = "{path: data/housing.csv, factors: {Sat: [Low, Medium, High]}}";
    let models = "a: {formula: Sat ~ Infl, family: multinomial, weights: {frequency: Freq}}, b: {extends: a, reference: High}, \
                  c: {extends: a, family: ordinal}, d: {extends: a, method: tree}";
    let selection = select(
        data,
        models,
        "compare: [a, b, c, d], criterion: kfold, folds: 4",
    );
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|id| &selection.models[id]);
    assert_near(a.log_loss, b.log_loss.unwrap(), 1e-7);
    assert_near(a.brier, b.brier.unwrap(), 1e-7);
    assert_near(c.log_loss, a.log_loss.unwrap(), 0.01);
    assert_near(d.log_loss, a.log_loss.unwrap(), 0.01);
}

#[test]
fn folds_that_fail_or_lack_a_level_are_reported() {
    // One car has each of 6 and 8 carburettors.
    let models = "a: {formula: mpg ~ factor(carb)}, b: {formula: 'mpg ~ poly(carb, 5)'}";
    let results = analyse(
        "mtcars",
        models,
        "compare: [a, b], criterion: leave_one_out",
    );
    assert_eq!(
        results.selection["s"]
            .validation
            .as_ref()
            .unwrap()
            .n_failed_folds,
        2
    );
    assert!(has_finding(&results, Code::NotConverged) && has_finding(&results, Code::AliasedTerm));
    let few = select(
        "mtcars",
        models,
        "compare: [a, b], criterion: kfold, folds: 3",
    );
    assert!(few.failures["b"].contains("distinct values") && few.best == "a");
}

#[test]
fn subsets_can_be_ranked_by_prediction() {
    let models = "full: {formula: mpg ~ scale(wt) + drat}, wt: {formula: mpg ~ wt}";
    let search = select("mtcars", models, "subsets_of: full, criterion: kfold");
    let alone = select("mtcars", models, "compare: wt, criterion: kfold");
    assert_near(
        search.models["scale(wt)"].rmse,
        alone.models["wt"].rmse.unwrap(),
        1e-10,
    );
}
