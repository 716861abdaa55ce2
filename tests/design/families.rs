//! Each family against differences, closed forms, and the laws of probability.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tierfit::internals::family::{Batch, Derivatives, Family, FamilyChoice, Outcome};
use tierfit::internals::numeric::Seed;
use tierfit::internals::spec::{FamilyName, Link};

struct Case {
    choice: FamilyChoice,
    family: Box<dyn Family>,
    size: f64,
    values: Vec<f64>,
    parameters: Vec<f64>,
}

fn case(name: FamilyName, link: Link, zero_inflated: bool, parameters: &[f64]) -> Case {
    let (size, values) = match name {
        FamilyName::Gaussian | FamilyName::Gamma => (1.7, vec![0.02, 1.3, 25.0]),
        FamilyName::Beta => (1.0, vec![0.002, 0.4, 0.97]),
        FamilyName::Binomial => (3.0, vec![0.0, 1.0, 3.0]),
        FamilyName::Ordinal | FamilyName::Multinomial => (1.0, vec![0.0, 1.0, 2.0, 3.0]),
        _ => (1.0, vec![0.0, 1.0, 5.0, 16.0, 17.0, 300.0]),
    };
    let choice = FamilyChoice {
        name,
        link,
        n_categories: 4,
        other_parts: tierfit::internals::family::ModelPart::OTHERS
            .into_iter()
            .filter(|_| zero_inflated)
            .collect(),
    };
    Case {
        choice,
        family: choice.build(),
        size,
        values,
        parameters: parameters.to_vec(),
    }
}

fn cases() -> Vec<Case> {
    let mut cases = vec![
        case(FamilyName::Gaussian, Link::Identity, false, &[0.4]),
        case(FamilyName::Gamma, Link::Log, false, &[-0.3]),
        case(FamilyName::Gamma, Link::Log, false, &[3.0]),
        case(FamilyName::Multinomial, Link::Logit, false, &[]),
    ];
    for link in [Link::Logit, Link::Probit, Link::Cloglog] {
        cases.push(case(FamilyName::Binomial, link, false, &[]));
        cases.push(case(FamilyName::Beta, link, false, &[2.0]));
        cases.push(case(FamilyName::Ordinal, link, false, &[-1.0, 0.2, 1.5]));
    }
    for inflated in [false, true] {
        cases.push(case(FamilyName::Poisson, Link::Log, inflated, &[]));
        for log_theta in [-0.5, 3.0, 18.4] {
            cases.push(case(
                FamilyName::NegativeBinomial,
                Link::Log,
                inflated,
                &[log_theta],
            ));
        }
    }
    cases
}

impl Case {
    fn predictors(&self, first: f64) -> Vec<f64> {
        [first, -0.7, 0.9][..self.family.shape().predictors].to_vec()
    }

    /// The log-density and three orders of derivatives, as the second row of a batch.
    fn orders(&self, value: f64, predictors: &[f64], parameters: &[f64]) -> [Vec<f64>; 4] {
        let shape = self.family.shape();
        let (a, e) = (shape.arguments(), shape.equations);
        let mut orders = [1, a, a * a, e * e * a].map(|room| vec![f64::NAN; 2 * room]);
        let [log_density, first, second, third] = &mut orders;
        let batch = Batch {
            values: &[self.values[1], value],
            sizes: &[self.size + 1.0, self.size],
            predictors: &[&self.predictors(0.0), predictors].concat(),
            parameters,
        };
        self.family.evaluate(
            batch,
            Derivatives {
                log_density,
                first,
                second,
                third,
            },
        );
        orders.map(|mut order| order.split_off(order.len() / 2))
    }

    fn check_derivatives(&self, value: f64, predictors: &[f64]) {
        const STEP: f64 = 1e-5;
        let shape = self.family.shape();
        let (a, e) = (shape.arguments(), shape.equations);
        let exact = self.orders(value, predictors, &self.parameters);
        assert!(
            exact.iter().flatten().all(|part| part.is_finite()),
            "{:?}",
            self.choice
        );
        for moved in 0..shape.predictors + shape.parameters {
            let [down, up] = [-STEP, STEP].map(|step| {
                let mut point = [predictors, &self.parameters].concat();
                point[moved] += step;
                let (predictors, parameters) = point.split_at(shape.predictors);
                self.orders(value, predictors, parameters)
            });
            let is_moved = |&argument: &usize| match argument.checked_sub(shape.predictors) {
                None => argument == moved,
                Some(slot) => shape.predictors + self.family.parameter_index(value, slot) == moved,
            };
            let check = |order: usize, entry: usize, block: usize| {
                let wanted = (up[order][entry] - down[order][entry]) / (2.0 * STEP);
                let got: f64 = (0..a)
                    .filter(is_moved)
                    .map(|k| exact[order + 1][block * a + k])
                    .sum();
                let rounding = 1e-9 * (1.0 + value + exact[order][entry].abs());
                assert!(
                    (got - wanted).abs() <= 1e-6 * wanted.abs() + rounding,
                    "{:?} at {value}, {predictors:?}: order {order} by {moved}: {got} for {wanted}",
                    self.choice
                );
            };
            check(0, 0, 0);
            (0..a).for_each(|i| check(1, i, i));
            (0..e * e).for_each(|pair| check(2, pair / e * a + pair % e, pair));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn derivatives_match_differences(predictors in proptest::array::uniform3(-7.0..7.0)) {
        for case in cases() {
            for &value in &case.values {
                case.check_derivatives(value, &predictors[..case.family.shape().predictors]);
            }
        }
    }
}

#[test]
fn derivatives_hold_far_into_the_tails() {
    for case in cases() {
        for &value in &case.values {
            for eta in [-100.0, -40.0, -5.0, -2.9957, 0.0, 5.0, 40.0, 100.0] {
                case.check_derivatives(value, &case.predictors(eta));
                case.check_derivatives(value, &[0.3, eta, -eta][..case.family.shape().predictors]);
            }
            for eta in [-1e4, 1e4] {
                let orders = case.orders(value, &case.predictors(eta), &case.parameters);
                assert!(
                    orders[1..].iter().flatten().all(|part| part.is_finite()),
                    "{:?}",
                    case.choice
                );
                assert!(orders[0][0] < f64::INFINITY);
            }
        }
    }
}

fn assert_near(got: f64, wanted: f64, tolerance: f64, choice: FamilyChoice) {
    assert!(
        (got - wanted).abs() <= tolerance * wanted.abs(),
        "{choice:?}: {got} for {wanted}"
    );
}

#[test]
fn moments_and_cumulative_probabilities_follow_from_the_density() {
    for case in cases() {
        let Case {
            choice,
            family,
            size,
            parameters,
            ..
        } = &case;
        let predictors = case.predictors(0.6);
        // Amounts are summed over a fine grid, which for a gamma is even in the logarithm.
        let grid = (-8000..2000).map(|step| f64::from(step) * 0.01);
        let points: Vec<(f64, f64)> = match choice.name {
            FamilyName::Gaussian => grid.map(|y| (y, 0.01)).collect(),
            FamilyName::Gamma => grid.map(|t| (t.exp(), 0.01 * t.exp())).collect(),
            FamilyName::Beta => {
                let shares = (-3000..3000).map(|step| Link::Logit.mean_of(f64::from(step) * 0.01));
                shares.map(|y| (y, 0.01 * y * (1.0 - y))).collect()
            }
            FamilyName::Poisson | FamilyName::NegativeBinomial => {
                (0..200).map(|y| (f64::from(y), 1.0)).collect()
            }
            _ => (0..4).map(|y| (f64::from(y), 1.0)).collect(),
        };
        let continuous = points.len() > 200;
        let (mut total, mut mean, mut square, mut information) = (0.0, 0.0, 0.0, 0.0);
        for (value, width) in points {
            let outcome = Outcome { value, size: *size };
            let mass = width * family.log_density(outcome, &predictors, parameters).exp();
            let (below, up_to) = family.cumulative(outcome, &predictors, parameters);
            if continuous {
                assert!(
                    (below - total - mass / 2.0).abs() < 2e-4 && below == up_to,
                    "{choice:?}"
                );
            } else {
                assert!(
                    (below - total).abs() + (up_to - total - mass).abs() < 1e-11,
                    "{choice:?}"
                );
            }
            total += mass;
            mean += mass * value;
            square += mass * value * value;
            information += mass * case.orders(value, &predictors, parameters)[1][0].powi(2);
        }
        let variance = square - mean * mean;
        let mut means = [0.0; 4];
        family.mean(&predictors, parameters, &mut means);
        let stated = match choice.name {
            FamilyName::Ordinal | FamilyName::Multinomial => {
                means[1] + 2.0 * means[2] + 3.0 * means[3]
            }
            FamilyName::Binomial => size * means[0],
            _ => means[0],
        };
        assert_near(total, 1.0, 1e-10, *choice);
        assert_near(stated, mean, 1e-10, *choice);
        assert_near(
            family.variance(*size, &predictors, parameters),
            variance,
            1e-9,
            *choice,
        );
        assert_near(
            family.information(*size, &predictors, parameters),
            information,
            1e-9,
            *choice,
        );

        let mut rng = Seed::new(7).rng();
        let draws: Vec<f64> = (0..40_000)
            .map(|_| family.draw(*size, &predictors, parameters, &mut rng))
            .collect();
        let n = draws.len() as f64;
        assert!(
            (draws.iter().sum::<f64>() / n - mean).abs() < 4.0 * (variance / n).sqrt(),
            "{choice:?}"
        );
        assert_near(
            draws.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / n,
            variance,
            0.08,
            *choice,
        );

        let ones = vec![1.0; draws.len()];
        let start = family.start(
            &draws,
            &vec![*size; draws.len()],
            &vec![0.0; draws.len()],
            &ones,
        );
        let (predictors, parameters) = start.split_at(predictors.len());
        let mut fitted = [0.0; 4];
        family.mean(predictors, parameters, &mut fitted);
        assert_near(fitted[0], means[0], 0.05, *choice);
    }
}

#[test]
fn a_huge_theta_keeps_its_small_distance_from_the_poisson() {
    let (theta, mean) = (1e8_f64, 3.0_f64);
    let counts = case(
        FamilyName::NegativeBinomial,
        Link::Log,
        false,
        &[theta.ln()],
    );
    for count in [0.0, 2.0, 40.0] {
        // To first order the log-densities differ by ((y - μ)² - y) / 2θ.
        let distance = ((count - mean).powi(2) - count) / (2.0 * theta);
        let orders = counts.orders(count, &[mean.ln()], &counts.parameters);
        assert_near(
            orders[0][0] - (count * mean.ln() - mean),
            distance,
            1e-5,
            counts.choice,
        );
        assert_near(orders[1][1], -distance, 1e-5, counts.choice);
        assert_near(orders[2][3], distance, 1e-5, counts.choice);
    }
}

#[test]
fn thresholds_out_of_order_are_impossible() {
    let ordinal = case(FamilyName::Ordinal, Link::Logit, false, &[1.0, 0.0, 2.0]);
    assert_eq!(
        ordinal.orders(1.0, &[0.0], &ordinal.parameters)[0],
        [f64::NEG_INFINITY]
    );
}

#[test]
fn links_invert_and_have_their_slopes() {
    for link in [
        Link::Identity,
        Link::Log,
        Link::Logit,
        Link::Probit,
        Link::Cloglog,
    ] {
        for eta in [-6.0, -0.4, 0.0, 1.5] {
            assert!((link.predictor_of(link.mean_of(eta)) - eta).abs() < 1e-10);
            let slope = (link.mean_of(eta + 1e-6) - link.mean_of(eta - 1e-6)) / 2e-6;
            assert!((link.slope_at(eta) / slope - 1.0).abs() < 1e-7);
        }
    }
}
