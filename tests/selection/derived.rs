//! A derived column is treated as its expression would be in the formula.

use crate::{assert_near, select};

const CARS: &str = "{path: data/mtcars.csv, steps: [derive: {
  square: (hp - mean(hp))^2, heavy: wt > median(wt), both: hp * wt, size: 'mean(disp, cyl)'}]}";

#[test]
fn it_keeps_its_place_in_a_search_and_follows_in_averaged_predictions() {
    let search = |terms: &str| {
        let model = format!("m: {{formula: 'mpg ~ hp + wt + {terms}'}}");
        select(
            CARS,
            &model,
            "subsets_of: m, average: true, at: {hp: [80, 250]}",
        )
    };
    let (derived, inline) = (
        search("square + both"),
        search("I((hp - mean(hp))^2) + hp:wt"),
    );
    // Two subsets have no `hp`, two have it without `wt`, and four have both.
    assert_eq!(derived.models.len(), 8);
    assert_eq!(derived.predictions.len(), 2);
    for (got, want) in derived.predictions.iter().zip(&inline.predictions) {
        assert_near(got.value.estimate, want.value.estimate.unwrap(), 1e-8);
    }
}

#[test]
fn what_it_learns_is_learnt_inside_each_fold() {
    let models = "
      derived: {formula: mpg ~ square + heavy},
      inline: {formula: mpg ~ I((hp - mean(hp))^2) + I(wt > median(wt))}";
    for criterion in ["leave_one_out", "kfold", "bootstrap"] {
        let keys = format!("compare: [derived, inline], criterion: {criterion}");
        let scores = select(CARS, models, &keys).models;
        assert_near(scores["derived"].rmse, scores["inline"].rmse.unwrap(), 1e-9);
    }
}

#[test]
fn a_groups_mean_leaves_out_the_held_out_row() {
    let model = "m: {formula: mpg ~ 0 + offset(size / 10)}";
    let rmse = select(CARS, model, "compare: m, criterion: leave_one_out").models["m"].rmse;
    let text = include_str!("../../analyses/data/mtcars.csv");
    let header: Vec<&str> = text.lines().next().unwrap().split(',').collect();
    let place = |name| header.iter().position(|it| it.trim_matches('"') == name);
    let car = |line: &str| {
        let cell = |name| line.split(',').nth(place(name).unwrap()).unwrap().parse();
        ["mpg", "cyl", "disp"].map(|name| cell(name).unwrap())
    };
    let cars: Vec<[f64; 3]> = text.lines().skip(1).map(car).collect();
    let square = |&[mpg, cyl, disp]: &[f64; 3]| {
        let group = cars.iter().filter(|other| other[1] == cyl);
        let (count, sum) = (group.clone().count(), group.map(|it| it[2]).sum::<f64>());
        (mpg - (sum - disp) / (count as f64 - 1.0) / 10.0).powi(2)
    };
    assert_near(
        rmse,
        (cars.iter().map(square).sum::<f64>() / 32.0).sqrt(),
        1e-9,
    );
}

#[test]
fn an_intercept_is_not_averaged_over_a_number_and_its_derived_logarithm() {
    let data = "{path: data/mtcars.csv, steps: [derive: {logged: log(hp)}]}";
    let models = "a: {formula: mpg ~ wt + hp}, b: {formula: mpg ~ wt + logged}";
    let average = select(data, models, "compare: [a, b], average: true").average;
    assert_eq!(Vec::from_iter(average.keys()), ["wt"]);
}
