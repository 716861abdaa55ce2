//! Smooths and trees.

use tierfit::internals::results::Model;

use crate::{assert_near, results};

fn fitted(data: &str, keys: &str) -> Model {
    results(&format!("data: data/{data}.csv\nmodels: {{m: {{{keys}}}}}")).models["m"].clone()
}

/// The end of a smooth's curve, and its standard error.
fn last_point(model: &Model) -> (f64, f64) {
    let point = model.smooths[0].curve.last().unwrap();
    (point.y, (point.high - point.y) / 1.959_963_984_540_054)
}

#[test]
fn a_smooth_is_mgcvs_cubic_regression_spline() {
    let model = fitted("mcycle", "formula: accel ~ s(times)");
    assert_near(model.smooths["s(times)"].edf, 11.784904096, 1e-4);
    assert_near(model.sigma.unwrap().estimate, 22.561296658, 1e-5);
    assert_near(last_point(&model).0, 35.669107211, 1e-4);
    assert_near(last_point(&model).1, 16.590657763, 1e-4);
}

#[test]
fn a_smooth_stands_beside_groups_and_in_other_families() {
    let mixed = fitted("sleepstudy", "formula: Reaction ~ s(Days) + (1 | Subject)");
    assert_eq!(Vec::from_iter(mixed.random.keys()), ["Subject"]);
    assert_near(last_point(&mixed).0, 47.115487165, 1e-3);
    assert_near(last_point(&mixed).1, 3.6259746878, 1e-2);
    let counts = fitted("mtcars", "formula: 'carb ~ s(hp, k = 8)', family: poisson");
    assert_near(counts.smooths[0].edf, 1.0, 1e-3);
    assert_near(last_point(&counts).0, 1.0389811419, 1e-3);
    assert_near(last_point(&counts).1, 0.26122271054, 1e-3);
}

#[test]
fn a_smooth_does_not_depend_on_its_units() {
    let [own, other] = ["times", "1e6 * times + 1e9"]
        .map(|x| fitted("mcycle", &format!("formula: accel ~ s({x}), method: ml")));
    assert_near(other.log_lik, own.log_lik.unwrap(), 1e-9);
    assert_near(other.smooths[0].sd, own.smooths[0].sd, 1e-5);
}

#[test]
fn a_tree_makes_rparts_splits() {
    let tree = fitted("mcycle", "formula: accel ~ times, method: tree")
        .tree
        .unwrap();
    let [early, late] = tree.nodes[0]
        .children
        .unwrap()
        .map(|child| &tree.nodes[child]);
    assert_eq!((early.n_obs, late.n_obs), (84, 49));
    assert_near(early.condition.as_ref().unwrap().below, 27.4, 1e-12);
    assert_near(early.prediction[0], -47.320238095, 1e-10);
    assert_near(
        tree.nodes[early.children.unwrap()[0]]
            .condition
            .as_ref()
            .unwrap()
            .below,
        16.5,
        1e-12,
    );

    let tree = fitted(
        "warpbreaks",
        "formula: breaks ~ wool + tension, method: tree",
    )
    .tree
    .unwrap();
    assert_eq!(tree.nodes[1].condition.as_ref().unwrap().levels, ["H", "M"]);
    assert_near(tree.nodes[1].prediction[0], 24.027777778, 1e-10);
}

#[test]
fn a_tree_is_pruned_of_noise() {
    let results = results(
        "data: {path: data/radon.csv, steps: [{derive: {noise: sin(row_number()^2)}}]}\n\
         models: {m: {formula: log_radon ~ floor + noise, method: tree}}",
    );
    let tree = results.models["m"].tree.as_ref().unwrap();
    assert!(
        tree.n_leaves_grown > 10 && tree.n_leaves <= 4,
        "{} of {}",
        tree.n_leaves,
        tree.n_leaves_grown
    );
    assert_eq!(tree.importance.keys().next().unwrap(), "floor");
}

#[test]
fn a_tree_of_counts_predicts_rates() {
    let tree = fitted(
        "cbpp",
        "formula: incidence ~ period, family: poisson, exposure: size, method: tree",
    )
    .tree
    .unwrap();
    assert_near(tree.nodes[0].prediction[0], 99.0 / 842.0, 1e-4);
    assert_near(tree.nodes[1].condition.as_ref().unwrap().below, 1.5, 1e-12);
}
