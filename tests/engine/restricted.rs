//! The correction for few groups, in the two limits where mathematics gives its answer.

use tierfit::internals::design::Matrices;
use tierfit::internals::fit::{Executor, Fit, Request};
use tierfit::internals::numeric::Vector;
use tierfit::internals::spec::{FamilyName, Link, Method};

use crate::simulate::*;

fn corrected(matrices: &Matrices) -> Fit {
    let request = Request {
        corrected: true,
        ..request(matrices, Method::Auto)
    };
    Executor::default().run(&request).unwrap()
}

/// A coefficient's corrected standard error, over its uncorrected one.
fn widening(fit: &Fit, k: usize) -> f64 {
    normal(fit).corrected.as_ref().unwrap().row(k).norm() / std_error(fit, k)
}

/// Adds a last column that is constant within the groups of the first grouping.
fn with_group_predictor(mut matrices: Matrices) -> Matrices {
    let codes = &matrices.groupings[0].codes;
    let column = Vector::from_fn(codes.len(), |row, _| f64::from(codes[row]).sin());
    let last = matrices.fixed.ncols();
    matrices.fixed = matrices.fixed.insert_column(last, 0.0);
    matrices.fixed.set_column(last, &column);
    matrices
}

/// Groups whose effects are known exactly are the rows of a regression, whose unbiased variance has
/// `G − p` degrees of freedom where maximum likelihood has `G`. Many groups need only one step.
#[test]
fn well_measured_groups_get_the_errors_of_a_regression_on_them() {
    for family in generalized() {
        for n_groups in [8].into_iter().chain((family == logistic()).then_some(80)) {
            let plain = simulate(family, Terms::Intercept, n_groups, 40 * n_groups, 1);
            let mut matrices = with_group_predictor(plain);
            // No group may lie wholly at one end, where its effect is not known at all.
            if family.name != FamilyName::Gamma {
                let mut seen = vec![0; n_groups];
                for (y, &group) in matrices
                    .outcome
                    .iter_mut()
                    .zip(&matrices.groupings[0].codes)
                {
                    let seen = &mut seen[group as usize];
                    if *seen < family.n_categories.max(2) {
                        (*y, *seen) = (*seen as f64, *seen + 1);
                    }
                }
            }
            matrices.weights.frequencies = Some(vec![1000.0; matrices.n_rows()]);
            let (fit, last) = (corrected(&matrices), matrices.fixed.ncols() - 1);
            let exact = (n_groups as f64 / (n_groups - 2) as f64).sqrt();
            let what = (family, n_groups);
            assert_near(widening(&fit, last), exact, 0.05 * (exact - 1.0), what);
            assert_near(widening(&fit, last - 1), 1.0, 1e-3, what);
        }
    }
}

/// A gamma outcome with little spread is normal on the log scale, where the restricted estimate is REML.
#[test]
fn a_nearly_normal_outcome_gets_the_errors_of_reml() {
    let grouped = GROUPED.into_iter().filter(|terms| *terms != Terms::Smooth);
    for (terms, seed) in grouped.flat_map(|terms| (0..2).map(move |seed| (terms, seed))) {
        let linear = with_group_predictor(simulate(gaussian(), terms, 15, 150, seed));
        assert_like_reml(&linear, (terms, seed));
    }
}

#[test]
fn a_variance_of_zero_can_have_a_restricted_estimate_above_it() {
    let mut n_lifted = 0;
    for seed in 0..12 {
        let mut linear = with_group_predictor(simulate(gaussian(), Terms::Intercept, 6, 60, seed));
        linear.outcome = simulate(gaussian(), Terms::None, 6, 60, seed).outcome;
        let [ml, reml] = [Method::Ml, Method::Reml].map(|method| fit(&linear, method));
        n_lifted += usize::from(ml.random[0].on_boundary && !reml.random[0].on_boundary);
        assert_like_reml(&linear, seed);
    }
    assert!(n_lifted > 0);
}

fn assert_like_reml(linear: &Matrices, what: impl std::fmt::Debug + Copy) {
    let gamma = corrected(&Matrices {
        family: family(FamilyName::Gamma, Link::Log),
        outcome: linear.outcome.iter().map(|y| (0.02 * y).exp()).collect(),
        ..linear.clone()
    });
    let [ml, reml] = [Method::Ml, Method::Reml].map(|method| fit(linear, method));
    for k in 0..3 {
        let exact = std_error(&reml, k) / std_error(&ml, k);
        assert_near(widening(&gamma, k), exact, 0.01, (what, k));
    }
}

#[test]
fn the_correction_changes_nothing_else_and_no_refit_pays_for_it() {
    for terms in GROUPED {
        let matrices = simulate(logistic(), terms, 12, 240, 3);
        let (mut whole, plain) = (corrected(&matrices), fit(&matrices, Method::Auto));
        assert!(whole.is_corrected() && !plain.is_corrected(), "{terms:?}");
        let asked = Request {
            corrected: true,
            ..request(&matrices, Method::Auto)
        };
        assert!(!asked.refit(&whole, asked.matrices.clone()).corrected);
        assert_eq!(normal(&whole).factor, normal(&plain).factor);
        whole.uncertainty = plain.uncertainty.clone();
        assert_eq!(whole, plain);
    }
}

#[test]
fn units_and_origins_do_not_change_the_correction() {
    let plain = with_group_predictor(simulate(logistic(), Terms::Slope, 10, 300, 4));
    let mut moved = plain.clone();
    moved.fixed.column_mut(2).apply(|w| *w = 1e6 + 1e3 * *w);
    let [plain, moved] = [plain, moved].map(|matrices| widening(&corrected(&matrices), 2));
    assert_near(moved, plain, 1e-4, "a predictor of the groups");
}
