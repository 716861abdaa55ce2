//! The density's gradient, and posteriors whose answer is known.

use rand::RngExt;
use tierfit::internals::fit::bayes::inspect;
use tierfit::internals::numeric::Seed;
use tierfit::internals::numeric::chains::variance;
use tierfit::internals::spec::{FamilyName, Link, Method};

use crate::simulate::*;
use crate::{bayes, draws_of, prior, sample};

#[test]
fn gradients_are_exact() {
    let families = || generalized().into_iter().chain([gaussian()]);
    let small = families().flat_map(|family| {
        GROUPED
            .into_iter()
            .chain([Terms::None])
            .map(move |terms| (family, terms, 8, 60))
    });
    // These are too crossed for a joint stand-in, and for integrating a normal outcome's effects out.
    let large = [
        (logistic(), Terms::Crossed, 300, 1500),
        (gaussian(), Terms::Crossed, 500, 2500),
    ];
    for (case, (family, terms, n_groups, n)) in small.chain(large).enumerate() {
        let mut request = bayes(
            &with_extras(simulate(family, terms, n_groups, n, 1)),
            1,
            10,
            10,
        );
        if case % 2 == 1 && terms != Terms::None {
            (request.priors.coefficients, request.priors.sd) =
                (prior("student_t(4, 1, 2)"), prior("gamma(2, 3)"));
        }
        let check = inspect(&request, |mut density| {
            let (n, mut rng) = (density.dimension(), Seed::new(1).rng());
            let position: Vec<f64> = (0..n).map(|_| rng.random_range(-0.7..0.7)).collect();
            let mut gradient = vec![0.0; n];
            density.evaluate(&position, &mut gradient).unwrap();
            for k in (0..n).filter(|k| *k < 20 || k % (n / 5) == 0) {
                let [up, down] = [1e-5, -1e-5].map(|step| {
                    let mut moved = position.clone();
                    moved[k] += step;
                    density.evaluate(&moved, &mut vec![0.0; n]).unwrap()
                });
                assert_near(
                    gradient[k],
                    (up - down) / 2e-5,
                    1e-5 * (1.0 + gradient[k].abs()),
                    (family, terms, k),
                );
            }
        });
        check.unwrap();
    }
}

#[test]
fn with_much_data_the_posterior_is_the_likelihood() {
    for family in [
        gaussian(),
        logistic(),
        family(FamilyName::Ordinal, Link::Probit),
        family(FamilyName::NegativeBinomial, Link::Log),
    ] {
        let matrices = simulate(family, Terms::Intercept, 50, 600, 2);
        let (fit, posterior) = (
            fit(&matrices, Method::Auto),
            sample(&bayes(&matrices, 2, 150, 300)),
        );
        assert_eq!(posterior.divergences(), 0, "{family:?}");
        for (k, estimate) in fit.coefficients.iter().chain(&fit.parameters).enumerate() {
            let (error, draws) = (std_error(&fit, k), draws_of(&posterior, k));
            assert_near(
                posterior.draws.row(k).mean(),
                *estimate,
                0.3 * error,
                (family, k),
            );
            assert_near(variance(&draws).sqrt() / error, 1.0, 0.2, (family, k));
        }
    }
}

#[test]
fn the_seed_fixes_the_draws_whatever_the_threads() {
    let mut request = bayes(&simulate(logistic(), Terms::Slope, 8, 60, 3), 3, 30, 20);
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| sample(&request))
    });
    request.seed = Seed::new(2);
    assert!(one == three && one.draws != sample(&request).draws);
}

#[test]
fn separation_leaves_a_finite_posterior() {
    let mut matrices = simulate(logistic(), Terms::Intercept, 6, 40, 4);
    matrices.outcome = matrices
        .fixed
        .column(1)
        .iter()
        .map(|x| f64::from(*x > 0.0))
        .collect();
    let posterior = sample(&bayes(&matrices, 2, 300, 400));
    assert!((2.0..10.0).contains(&posterior.draws.row(1).mean()));
    assert!(posterior.mixing(&draws_of(&posterior, 1)).unwrap().rhat < 1.02);
}
