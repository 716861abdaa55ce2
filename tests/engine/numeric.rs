//! The numerical building blocks against the standard library and dense algebra.

use rand::RngExt;
use tierfit::internals::numeric::orthogonal::{LEAST_OWN_SHARE, Orthogonal};
use tierfit::internals::numeric::{Matrix, Seed, vector};

use crate::simulate::assert_near;

#[test]
fn the_vector_functions_are_accurate_to_a_few_bits() {
    let mut rng = Seed::new(1).rng();
    for _ in 0..100_000 {
        let x: f64 = rng.random_range(-700.0..700.0) * rng.random::<f64>().powi(4);
        assert_near(vector::exp(x) / x.exp(), 1.0, 4.0 * f64::EPSILON, x);
        let share = (-x.abs()).exp();
        assert_near(
            vector::ln_1p(share) / share.ln_1p(),
            1.0,
            4.0 * f64::EPSILON,
            share,
        );
    }
}

#[test]
fn wide_weighted_columns_are_decomposed_and_their_repeats_found() {
    let mut rng = Seed::new(2).rng();
    let mut columns = Matrix::from_fn(200, 75, |_, _| 1e4 + rng.random::<f64>());
    let weights: Vec<f64> = (0..200).map(|_| rng.random_range(0.1..5.0)).collect();
    columns.set_column(40, &(columns.column(3) * 2.0 - columns.column(35)));
    columns.column_mut(7).fill(0.0);
    let found = Orthogonal::new(columns.clone(), Some(&weights), LEAST_OWN_SHARE);
    let weighted = Matrix::from_fn(200, 73, |row, k| weights[row] * found.basis[(row, k)]);
    let gram = found.basis.tr_mul(&weighted) / weights.iter().sum::<f64>();
    assert_near(
        (gram - Matrix::identity(73, 73)).amax(),
        0.0,
        1e-13,
        "orthogonality",
    );
    assert_near(
        (&found.basis * &found.coordinates - columns).amax(),
        0.0,
        1e-9,
        "product",
    );
    let parts = |(culprit, combination): (usize, Vec<f64>)| {
        (
            culprit,
            (0..75)
                .filter(|&k| combination[k] != 0.0)
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(
        found
            .null_space()
            .into_iter()
            .map(parts)
            .collect::<Vec<_>>(),
        [(7, vec![7]), (40, vec![3, 35, 40])]
    );
}
