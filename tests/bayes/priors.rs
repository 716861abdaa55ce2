//! Priors are read as written, refused where they do not suit, and sampled as stated.

use tierfit::internals::design::Structure;
use tierfit::internals::fit::Posterior;
use tierfit::internals::fit::Request;
use tierfit::internals::fit::bayes::draw_prior;
use tierfit::internals::numeric::Matrix;
use tierfit::internals::numeric::chains::variance;
use tierfit::internals::spec::{FamilyName, Link, Prior};

use crate::simulate::*;
use crate::{bayes, draws_of, prior, sample};

#[test]
fn a_prior_prints_as_it_is_written() {
    let all = [
        "normal(-1.5, 2)",
        "student_t(3, 0, 2.5)",
        "cauchy(0, 1)",
        "half_normal(2)",
        "half_student_t(4, 1)",
        "half_cauchy(5)",
        "exponential(0.05)",
        "gamma(2, 0.1)",
        "lkj(10)",
    ];
    all.into_iter()
        .for_each(|text| assert_eq!(prior(text).unwrap().to_string(), text));
    assert_eq!(prior(" Normal( 0,1e1 ) "), prior("normal(0, 10)"));
}

#[test]
fn a_broken_prior_says_what_to_write() {
    let cases = [
        ("normel(0, 1)", "`normal`"),
        ("normal(0)", "normal(mean, sd)"),
        ("normal(0", "quotes"),
        ("normal(0, -1)", "sd of"),
        ("lkj(nan)", "lkj(shape)"),
        ("", "choices"),
    ];
    for (text, words) in cases {
        let message = Prior::try_from(text.to_owned()).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_prior_or_a_setting_that_does_not_suit_is_refused_under_its_key() {
    let refused = |change: fn(&mut Request)| {
        let mut request = bayes(
            &simulate(logistic(), Terms::Intercept, 8, 60, 1),
            4,
            1000,
            1000,
        );
        change(&mut request);
        request.plan().unwrap_err().details().keys.join(".")
    };
    assert_eq!(
        refused(|request| request.priors.sd = prior("normal(0, 1)")),
        "priors.sd"
    );
    assert_eq!(
        refused(|request| request.priors.coefficients = prior("lkj(2)")),
        "priors.coefficients"
    );
    assert_eq!(
        refused(|request| request.priors.cor = prior("lkj(2)")),
        "priors.cor"
    );
    assert_eq!(
        refused(|request| request.priors.parameters.extend(
            prior("half_normal(1)")
                .map(|it| (tierfit::internals::family::ParameterName("sigma"), it))
        )),
        "priors.sigma"
    );
    assert_eq!(
        refused(|request| request
            .priors
            .terms
            .extend([("z".to_owned(), prior("normal(0, 1)").unwrap())])),
        "priors.terms.z"
    );
    assert_eq!(
        refused(|request| request.sampler.chains = 0),
        "sampler.chains"
    );
    assert_eq!(
        refused(|request| request.sampler.draws = usize::MAX),
        "sampler.draws"
    );
}

/// With data that say nothing, the sampler must return the prior.
#[test]
fn the_density_and_the_draws_of_a_prior_agree_with_its_moments() {
    let mut matrices = simulate(
        family(FamilyName::Poisson, Link::Log),
        Terms::Slope,
        5,
        30,
        1,
    );
    (matrices.outcome, matrices.offset) = (vec![0.0; 30], Some(vec![-200.0; 30]));
    matrices.random[0].columns = Matrix::from_fn(30, 3, |row, k| {
        (1.0 + matrices.fixed[(row, 1)] / 3.0).powi(k as i32)
    });
    let mut request = bayes(&matrices, 2, 400, 1200);
    let priors = &mut request.priors;
    (priors.intercept, priors.coefficients, priors.sd, priors.cor) = (
        prior("normal(1, 2)"),
        prior("normal(0, 3)"),
        prior("gamma(8, 16)"),
        prior("lkj(3)"),
    );
    for draws in [sample(&request), draw_prior(&request, 2400, 0).unwrap()] {
        let entry = |i: usize, j: usize| draws.draws.row(2 + 3 * j + i);
        assert_near(draws.draws.row(0).mean(), 1.0, 0.2, "intercept");
        assert_near(variance(&draws_of(&draws, 1)).sqrt(), 3.0, 0.25, "slope");
        for (i, j) in [(0, 1), (1, 2), (2, 0)] {
            assert_near(
                entry(i, i).map(f64::sqrt).mean(),
                0.5,
                0.03,
                "standard deviation",
            );
            // Each correlation of LKJ(η) in d dimensions has the variance 1 / (2η + d − 1).
            let squares = entry(i, j)
                .map(|entry| entry * entry)
                .component_div(&entry(i, i).component_mul(&entry(j, j)));
            assert_near(squares.mean(), 1.0 / 8.0, 0.025, "correlation");
        }
    }
}

#[test]
fn default_priors_do_not_depend_on_a_predictors_origin_or_units() {
    let plain = simulate(logistic(), Terms::Slope, 10, 100, 2);
    let mut shifted = plain.clone();
    assert_eq!(shifted.random[0].structure, Structure::Correlated);
    for columns in [&mut shifted.fixed, &mut shifted.random[0].columns] {
        columns.column_mut(1).apply(|x| *x = 2000.0 + 10.0 * *x);
    }
    let [plain, shifted]: [Posterior; 2] =
        [plain, shifted].map(|matrices| draw_prior(&bayes(&matrices, 1, 10, 10), 20, 0).unwrap());
    for (plain, shifted) in plain.draws.column_iter().zip(shifted.draws.column_iter()) {
        assert_near(10.0 * shifted[1], plain[1], 1e-8, "slope");
        assert_near(
            shifted[0] + 2000.0 * shifted[1],
            plain[0],
            1e-6,
            "intercept",
        );
        assert_near(
            100.0 * shifted[5] / plain[5],
            1.0,
            1e-8,
            "the slope's variance",
        );
    }
}
