use tierfit::internals::results::{Code, Comparable, JointTest, Mismatch, Results, comparable};

use crate::{RAGGED, assert_estimate, assert_near, finding, run};

const GROWTH: &str =
    "formula: 'Reaction ~ Days * arm + (Days | Subject)', variance_intervals: wald";

#[track_caller]
fn assert_f(test: JointTest, df: usize, [statistic, denominator]: [f64; 2], share: f64) {
    assert_eq!(test.df, df);
    assert_near(test.statistic, statistic, 1e-4);
    assert_near(test.df_denominator, denominator, share);
}

#[test]
fn satterthwaite_matches_lmertest() {
    let model = &run(&format!("{RAGGED}models: {{m: {{{GROWTH}}}}}")).models["m"];
    assert_estimate(
        &model.coefficients["Days:arm2"].value,
        [7.006_617_46, 6.246_312_41, 17.577_675_6],
    );
    assert_f(
        model.terms["Days"].test,
        1,
        [14.721_666_5, 16.452_147_3],
        1e-3,
    );
    // With the days centred. lmerTest's denominator depends a little on the reference level.
    assert_f(
        model.terms["arm"].test,
        2,
        [0.083_916_955, 15.264_670_7],
        1e-2,
    );
    assert_f(
        model.terms["Days:arm"].test,
        2,
        [1.489_066_32, 16.210_890_5],
        1e-2,
    );
}

#[test]
fn wald_intervals_of_a_balanced_design_follow_from_its_mean_squares() {
    let results = run(
        "data: data/sleepstudy.csv\nmodels: {m: {formula: Reaction ~ (1 | Subject), variance_intervals: wald}}",
    );
    let model = &results.models["m"];
    let (sd, residual) = (
        model.random[0].sd[0].value,
        model.sigma.unwrap().estimate.unwrap().powi(2),
    );
    // The variance is (between - residual) / 10, and a mean square's variance is twice its square over its df.
    let between = 10.0 * sd.estimate.unwrap().powi(2) + residual;
    let of_variance =
        f64::sqrt(2.0 * between.powi(2) / 17.0 + 2.0 * residual.powi(2) / 162.0) / 10.0;
    let of_log = of_variance / (2.0 * sd.estimate.unwrap().powi(2));
    assert_near(
        sd.conf_high,
        sd.estimate.unwrap() * (1.959_964 * of_log).exp(),
        1e-4,
    );
}

/// In a balanced design, the test between groups is the F of the groups' means.
#[test]
fn joint_tests_are_exact_down_to_one_denominator_degree_of_freedom() {
    for (last, df) in [(330, 1.0), (331, 2.0), (332, 3.0), (333, 4.0)] {
        let results = run(&format!(
            "
data:
  path: data/sleepstudy.csv
  steps:
    - filter: Subject <= {last}
    - derive: {{arm: 'factor(Subject %% 3)', average: 'mean(Reaction, Subject)'}}
models:
  means: {{formula: average ~ arm, filter: Days == 0}}
  satterthwaite: {{formula: Reaction ~ arm + Days + (1 | Subject), variance_intervals: wald}}
  kenward_roger: {{extends: satterthwaite, df: kenward_roger}}"
        ));
        let exact = results.models["means"].terms["arm"].test.statistic.unwrap();
        for id in ["satterthwaite", "kenward_roger"] {
            assert_f(results.models[id].terms["arm"].test, 2, [exact, df], 1e-3);
        }
    }
}

/// Matching F's moments would multiply it by nearly zero here.
#[test]
fn kenward_roger_is_steady_near_two_denominator_degrees_of_freedom() {
    let results = run("
data:
  path: data/sleepstudy.csv
  steps:
    - filter: Subject <= 331 & Days < 5 + Subject %% 5
    - derive: {arm: 'factor(Subject %% 3)'}
models:
  satterthwaite: {formula: Reaction ~ arm + Days + (1 | Subject), variance_intervals: wald}
  kenward_roger: {extends: satterthwaite, df: kenward_roger}");
    let [plain, adjusted] = [0, 1].map(|model| results.models[model].terms["arm"].test);
    assert_near(adjusted.statistic, plain.statistic, 0.05);
    assert_near(adjusted.df_denominator, 2.0, 0.05);
}

#[test]
fn kenward_roger_matches_pbkrtest() {
    let model = &run(&format!(
        "{RAGGED}models: {{m: {{{GROWTH}, df: kenward_roger}}}}"
    ))
    .models["m"];
    assert_estimate(
        &model.coefficients["Days:arm2"].value,
        [7.006_617_46, 6.314_795_61, 16.104_959],
    );
    assert_f(
        model.terms["Days"].test,
        1,
        [14.456_459_4, 15.055_092_6],
        1e-3,
    );
    assert_f(
        model.terms["Days:arm"].test,
        2,
        [1.474_426_53, 14.813_839_5],
        1e-3,
    );

    let crossed = run(r#"
data: data/penicillin.csv
models:
  m:
    formula: diameter ~ I(plate %in% c("a", "b", "c", "d", "e")) + I(sample %in% c("A", "B")) + (1 | plate) + (1 | sample)
    filter: diameter != 22
    df: kenward_roger
    variance_intervals: wald"#);
    let coefficients = &crossed.models["m"].coefficients;
    assert_estimate(
        &coefficients[1].value,
        [0.617_419_151, 0.428_419_729, 21.731_544_8],
    );
    assert_estimate(
        &coefficients[2].value,
        [0.878_080_656, 1.848_174_795, 4.000_220_58],
    );
}

#[test]
fn robust_errors_match_clubsandwich() {
    let model = &run(&format!(
        "{RAGGED}models: {{m: {{{GROWTH}, standard_errors: robust}}}}"
    ))
    .models["m"];
    assert_estimate(
        &model.coefficients["Days"].value,
        [3.815_566_84, 3.162_692, 4.878_223_77],
    );
    assert_estimate(
        &model.coefficients["Days:arm2"].value,
        [7.006_617_46, 8.347_764_96, 7.814_572_29],
    );
    assert_f(
        model.terms["Days:arm"].test,
        2,
        [2.325_741_67, 8.840_120_73],
        1e-3,
    );

    let ungrouped = run("
data: data/mtcars.csv
models:
  m: {formula: mpg ~ wt * hp + factor(cyl) + am, standard_errors: robust}
  binary: {formula: am ~ wt, family: binomial, standard_errors: robust}");
    assert_estimate(
        &ungrouped.models["m"].coefficients["wt"].value,
        [-7.122_412_8, 2.313_752_58, 7.371_016_33],
    );
    assert_near(
        ungrouped.models["binary"].coefficients["wt"]
            .value
            .std_error,
        1.640_308_61,
        1e-5,
    );
}

#[test]
fn a_frequency_equals_repeated_rows_under_every_kind_of_error() {
    let spec = |keys: &str, data: &str| format!("data: {data}\nmodels: {{m: {{{keys}}}}}");
    let folder = tempfile::tempdir().unwrap();
    let (mut folded, mut repeated) = (String::from("y,x,g,n\n"), String::from("y,x,g\n"));
    for k in 0..40 {
        let row = format!(
            "{},{},{}",
            (k * k * 7) % 23 + 9 * (k % 7),
            (k * 5) % 11,
            k % 7
        );
        folded += &format!("{row},{}\n", 1 + k % 3);
        repeated += &format!("{row}\n").repeat(1 + k % 3);
    }
    let [folded, repeated] = [("folded", folded), ("repeated", repeated)].map(|(name, text)| {
        let path = folder.path().join(format!("{name}.csv"));
        std::fs::write(&path, text).unwrap();
        format!("'{}'", path.display())
    });
    for keys in [
        "formula: y ~ x + (1 | g), df: kenward_roger",
        "formula: y ~ x + (1 | g), standard_errors: robust",
        "formula: y ~ x, standard_errors: robust",
    ] {
        let want = &run(&spec(keys, &repeated)).models["m"];
        let got = &run(&spec(
            &format!("{keys}, weights: {{frequency: n}}"),
            &folded,
        ))
        .models["m"];
        let slope = want.coefficients["x"].value;
        assert_estimate(
            &got.coefficients["x"].value,
            [slope.estimate, slope.std_error, slope.df].map(Option::unwrap),
        );
        assert_near(
            got.r_squared.or(got.r_squared_marginal),
            want.r_squared.or(want.r_squared_marginal),
            1e-5,
        );
    }
}

#[test]
fn joint_tests_do_not_depend_on_the_coding() {
    let results = run(&format!(
        "{RAGGED}
models:
  first: {{{GROWTH}}}
  last: {{extends: first, formula: 'Reaction ~ Days * relevel(arm, \"2\") + (Days | Subject)'}}
  cells: {{extends: first, formula: 'Reaction ~ 0 + Days * arm + (Days | Subject)'}}"
    ));
    for other in ["last", "cells"] {
        for (want, got) in results.models["first"]
            .terms
            .values()
            .zip(results.models[other].terms.values())
        {
            assert_f(
                got.test,
                want.test.df,
                [want.test.statistic, want.test.df_denominator].map(Option::unwrap),
                1e-4,
            );
        }
    }
}

#[test]
fn an_empty_cell_leaves_the_tests_of_the_analysis_of_variance() {
    let results =
        run("data: data/mtcars.csv\nmodels: {m: {formula: mpg ~ factor(cyl) * factor(gear)}}");
    for (term, (df, p_value)) in
        results.models["m"]
            .terms
            .values()
            .zip([(2, 4.568_717e-5), (2, 0.695_990), (3, 0.555_411)])
    {
        assert_eq!(term.test.df, df);
        assert_near(term.test.p_value, p_value, 1e-3);
    }
    assert!(
        finding(&results, Code::AliasedTerm)
            .unwrap()
            .contains("`factor(cyl)8:factor(gear)4`")
    );
}

#[test]
fn a_balanced_design_has_the_textbook_icc_reliability_and_variance_explained() {
    let results = run("
data: data/sleepstudy.csv
models:
  empty: {formula: Reaction ~ 1 + (1 | Subject), variance_intervals: wald}
  days: {extends: empty, formula: . ~ . + Days, baseline: empty}");
    // The variances that lme4 prints.
    let (between, within, later) = (1278.34, 1958.87, [1378.18, 960.457]);
    let (empty, explained) = (
        &results.models["empty"],
        results.models["days"].variance_explained.as_ref().unwrap(),
    );
    assert_near(empty.icc, between / (between + within), 1e-4);
    assert_near(
        empty.random["Subject"].reliability["(Intercept)"],
        between / (between + within / 10.0),
        1e-4,
    );
    assert_near(explained.residual, 1.0 - later[1] / within, 1e-4);
    assert_near(
        explained.random["Subject"]["(Intercept)"],
        1.0 - later[0] / between,
        1e-3,
    );
}

#[test]
fn an_outer_reliability_counts_the_inner_variance_as_noise() {
    let results = run(
        "data: data/pastes.csv\nmodels: {m: {formula: strength ~ 1 + (1 | batch/cask), variance_intervals: wald}}",
    );
    let model = &results.models["m"];
    let [batch, cask] = [0, 1].map(|k| model.random[k].sd[0].variance.estimate.unwrap());
    let residual = model.sigma.unwrap().estimate.unwrap().powi(2);
    assert_near(
        model.random[0].reliability[0],
        batch / (batch + cask / 3.0 + residual / 6.0),
        1e-9,
    );
    assert_near(
        model.random[1].reliability[0],
        cask / (cask + residual / 2.0),
        1e-9,
    );
}

#[test]
fn the_bootstrap_gives_the_chi_squared_interval_of_a_balanced_residual() {
    let spec = "
data: data/sleepstudy.csv
models: {m: {formula: Reaction ~ 1 + (1 | Subject), variance_intervals: bootstrap, replicates: 400}}";
    let model = &run(spec).models["m"];
    // The square roots of qchisq(c(0.025, 0.975), 162) / 162.
    let sigma = model.sigma.unwrap();
    assert_near(sigma.conf_low, 0.891 * sigma.estimate.unwrap(), 0.025);
    assert_near(sigma.conf_high, 1.109 * sigma.estimate.unwrap(), 0.025);
    let icc = model.icc_interval.unwrap();
    assert!(icc.low < model.icc.unwrap() && model.icc.unwrap() < icc.high);
    assert_eq!(model.sigma, run(spec).models["m"].sigma);
}

#[test]
fn criteria_compare_only_on_the_same_rows_and_outcome() {
    let results = run("
data: data/mtcars.csv
models:
  plain: {formula: mpg ~ wt}
  halved: {formula: I(mpg / 2) ~ wt}
  other: {formula: hp ~ wt}
  fewer: {formula: mpg ~ wt, filter: cyl > 4}
  counts: {formula: hp ~ wt, family: poisson}");
    let basis = |id: &str| results.models[id].likelihood_basis.as_ref().unwrap();
    assert_eq!(
        comparable(["plain", "halved"].map(basis)),
        Ok(Comparable::WithJacobians)
    );
    assert_eq!(
        comparable(["plain", "other"].map(basis)),
        Err(Mismatch::Outcome)
    );
    assert_eq!(
        comparable(["plain", "fewer"].map(basis)),
        Err(Mismatch::Rows)
    );
    assert_eq!(
        comparable(["other", "counts"].map(basis)),
        Err(Mismatch::Measure)
    );
    let halved = results.models["halved"].log_lik.unwrap() + basis("halved").log_jacobian;
    assert_near(halved, results.models["plain"].log_lik, 1e-12);
}

#[test]
fn results_read_back_as_they_were_written() {
    let results = run(&format!(
        "{RAGGED}models: {{m: {{{GROWTH}, group_effects: true}}}}\neffects: {{e: {{model: m, means: arm, contrasts: pairwise}}}}"
    ));
    let text = serde_json::to_string(&results).unwrap();
    assert_eq!(
        serde_json::to_string(&serde_json::from_str::<Results>(&text).unwrap()).unwrap(),
        text
    );
}

#[test]
fn thinning_keeps_the_extremes() {
    let mut points: Vec<_> = (0..100_000)
        .map(|k| (f64::from(k % 997), f64::from(k % 101)))
        .collect();
    points.push((500.0, 400.0));
    let thinned = tierfit::internals::describe::scatter(points.clone());
    assert!(thinned.points.len() < 2000 && thinned.points.contains(&(500.0, 400.0)));
    assert_eq!(thinned.total, points.len());
}
