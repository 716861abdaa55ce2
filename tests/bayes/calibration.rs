//! Simulation-based calibration (Talts and others, 2018): where parameters come from the prior and
//! the data from them, each true value's rank among the posterior draws is uniform.

use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use tierfit::internals::family::FamilyChoice;
use tierfit::internals::fit::{Groups, linear_predictors};
use tierfit::internals::numeric::dense::column;
use tierfit::internals::numeric::distributions::chi_squared_upper;
use tierfit::internals::numeric::{Matrix, Seed};

use crate::simulate::*;
use crate::{bayes, prior, sample};

const DATA_SETS: u64 = 150;
const BINS: usize = 5;

/// The bin of each true value's rank, in one data set: the intercept, the slope, the two variances,
/// the covariance, and the first group's intercept.
fn ranks(family: FamilyChoice, seed: u64) -> [usize; 6] {
    let (mut matrices, mut rng) = (
        simulate(family, Terms::Slope, 8, 48, seed),
        Seed::new(seed).with("truth").rng(),
    );
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    let (coefficients, [first, second, sigma]) =
        ([normal(), 0.5 * normal()], [(); 3].map(|()| normal().abs()));
    let standard = Matrix::from_fn(2, 8, |_, _| normal());
    // With two effects, LKJ(1) is uniform.
    let correlation: f64 = rng.random_range(-1.0..1.0);
    let root = Matrix::from_row_slice(
        2,
        2,
        &[
            first,
            0.0,
            second * correlation,
            second * (1.0 - correlation.powi(2)).sqrt(),
        ],
    );
    let (effects, distribution) = (&root * standard, family.build());
    let (predictors, parameters) = (
        linear_predictors(&matrices, &coefficients, [&effects], Groups::Own),
        &[sigma.ln()][..distribution.shape().parameters],
    );
    matrices.outcome = (0..48)
        .map(|row| distribution.draw(1.0, column(&predictors, row), parameters, &mut rng))
        .collect();

    let mut request = bayes(&matrices, 1, 100, 98);
    let priors = &mut request.priors;
    (priors.intercept, priors.coefficients, priors.sd, priors.cor) = (
        prior("normal(0, 1)"),
        prior("normal(0, 0.5)"),
        prior("half_normal(1)"),
        prior("lkj(1)"),
    );
    let sigma = prior("half_normal(1)").filter(|_| !parameters.is_empty());
    priors
        .parameters
        .extend(sigma.map(|it| (tierfit::internals::family::ParameterName("sigma"), it)));
    (request.seed, request.sampler.target_accept) = (Seed::new(seed), Some(0.9));
    let (posterior, covariance, at) = (
        sample(&request),
        &root * root.transpose(),
        2 + parameters.len(),
    );
    let bin = |draws: Vec<f64>, truth: f64| {
        draws
            .iter()
            .step_by(2)
            .filter(|draw| **draw < truth)
            .count()
            * BINS
            / 50
    };
    let of_row = |row: usize, truth: f64| bin(crate::draws_of(&posterior, row), truth);
    [
        of_row(0, coefficients[0]),
        of_row(1, coefficients[1]),
        of_row(at, covariance[0]),
        of_row(at + 3, covariance[3]),
        of_row(at + 1, covariance[1]),
        bin(
            posterior
                .effects
                .iter()
                .map(|(_, effects)| effects[0][0])
                .collect(),
            effects[0],
        ),
    ]
}

fn assert_calibrated(family: FamilyChoice) {
    let ranks: Vec<_> = (0..DATA_SETS)
        .into_par_iter()
        .map(|seed| ranks(family, seed))
        .collect();
    for quantity in 0..6 {
        let counts: Vec<usize> = (0..BINS)
            .map(|bin| ranks.iter().filter(|ranks| ranks[quantity] == bin).count())
            .collect();
        let expected = DATA_SETS as f64 / BINS as f64;
        let statistic: f64 = counts
            .iter()
            .map(|&count| (count as f64 - expected).powi(2) / expected)
            .sum();
        assert!(
            chi_squared_upper(statistic, BINS as f64 - 1.0) > 0.002,
            "quantity {quantity}: {counts:?}"
        );
    }
}

#[test]
fn a_normal_hierarchical_model_is_calibrated() {
    assert_calibrated(gaussian());
}

#[test]
fn a_binary_hierarchical_model_is_calibrated() {
    assert_calibrated(logistic());
}
