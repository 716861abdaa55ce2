//! What must change no fit: the order of rows, the labels of groups, units, and threads.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rand::seq::SliceRandom;
use tierfit::internals::design::{Matrices, Structure};
use tierfit::internals::fit::Fit;
use tierfit::internals::fit::linear::Deletion;
use tierfit::internals::numeric::Seed;
use tierfit::internals::spec::{FamilyName, Link, Method};

use crate::simulate::*;

fn models() -> impl Strategy<Value = (Matrices, Method)> {
    let families = vec![
        gaussian(),
        logistic(),
        family(FamilyName::Poisson, Link::Log),
        family(FamilyName::Ordinal, Link::Logit),
    ];
    (select(families), select(GROUPED.to_vec()), 0..1000_u64).prop_map(|(family, terms, seed)| {
        (
            simulate(family, terms, 24, 240, seed),
            if family == gaussian() {
                Method::Ml
            } else {
                Method::Laplace
            },
        )
    })
}

/// Compares two fits, where the second's `x` was multiplied by `unit`.
fn assert_same(a: &Fit, b: &Fit, unit: f64) {
    let slope = a.coefficients.len() - 1;
    assert_near(log_lik(b), log_lik(a), 1e-6, "log-likelihood");
    assert_near(
        b.coefficients[slope] * unit,
        a.coefficients[slope],
        1e-3 * std_error(a, slope),
        "slope",
    );
    assert_near(
        std_error(b, slope) * unit / std_error(a, slope),
        1.0,
        2e-3,
        "standard error",
    );
    assert!(
        a.random
            .iter()
            .zip(&b.random)
            .all(|(a, b)| a.on_boundary == b.on_boundary)
    );
    assert!(a.search.converged && b.search.converged);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, max_shrink_iters: 0, failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn reordering_rows_and_relabelling_groups_changes_nothing((matrices, method) in models()) {
        let mut rows: Vec<usize> = (0..matrices.n_rows()).collect();
        rows.shuffle(&mut Seed::new(1).rng());
        let mut other = matrices.select_rows(&rows);
        for grouping in &mut other.groupings {
            grouping.codes.iter_mut().for_each(|code| *code = grouping.n_levels as u32 - 1 - *code);
        }
        assert_same(&fit(&matrices, method), &fit(&other, method), 1.0);
    }

    #[test]
    fn units_change_nothing((matrices, method) in models(), unit in select(vec![1e-9, 86_400.0, 1e12])) {
        let mut other = matrices.clone();
        let origin = if other.random[0].structure == Structure::Independent { 0.0 } else { 2000.0 };
        let slopes = other.random.iter_mut().map(|term| &mut term.columns).filter(|columns| columns.ncols() == 2);
        for columns in slopes.chain([&mut other.fixed]) {
            columns.column_mut(columns.ncols() - 1).apply(|x| *x = (*x + origin) * unit);
        }
        assert_same(&fit(&matrices, method), &fit(&other, method), unit);
    }

    #[test]
    fn subtracting_a_group_is_refitting_without_it(
        terms in select(GROUPED.to_vec()), method in select(vec![Method::Ml, Method::Reml]), seed in 0..1000_u64,
    ) {
        let mut matrices = with_extras(simulate(gaussian(), terms, 36, 360, seed));
        matrices.weights.sizes = Some((0..360).map(|row| 0.5 + f64::from(row % 4)).collect());
        let whole = request(&matrices, method);
        let refit = whole.refit(&fit(&matrices, method), whole.matrices.clone());
        let problem = refit.problem().unwrap();
        let subtracted = Deletion::new(&problem, &refit).unwrap().without(0, 5).unwrap().unwrap();
        let rows = Vec::from_iter((0..360).filter(|&row| matrices.groupings[0].codes[row] != 5));
        let refitted = fit(&matrices.select_rows(&rows), method);
        for k in 0..2 {
            let unit = std_error(&refitted, k);
            assert_near(subtracted.coefficients[k], refitted.coefficients[k], 1e-3 * unit, "coefficient");
            assert_near(std_error(&subtracted, k), unit, 1e-3 * unit, "standard error");
        }
    }

    #[test]
    fn a_frequency_is_a_repeated_row((matrices, method) in models()) {
        let weighted = with_extras(matrices);
        let copies = weighted.weights.frequencies.iter().flatten().enumerate();
        let rows: Vec<usize> = copies.flat_map(|(row, copies)| std::iter::repeat_n(row, *copies as usize)).collect();
        let repeated = weighted.select_rows(&rows).with_frequencies(None);
        assert_same(&fit(&weighted, method), &fit(&repeated, method), 1.0);
    }
}

#[test]
fn a_group_that_holds_a_column_is_not_subtracted() {
    let mut matrices = simulate(gaussian(), Terms::Intercept, 24, 240, 1);
    let in_fifth = Vec::from_iter(
        matrices.groupings[0]
            .codes
            .iter()
            .map(|&code| f64::from(code == 5)),
    );
    matrices.fixed.column_mut(1).copy_from_slice(&in_fifth);
    let request = request(&matrices, Method::Reml);
    let problem = request.problem().unwrap();
    let deletion = Deletion::new(&problem, &request).unwrap();
    assert!(deletion.without(0, 5).is_none() && deletion.without(0, 6).is_some());
}

#[test]
fn threads_change_no_digit() {
    let matrices = simulate(logistic(), Terms::Intercept, 2000, 40_000, 1);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| fit(&matrices, Method::Agq))
    });
    assert!(one == three);
}
