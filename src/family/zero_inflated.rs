//! A count that is an excess zero with probability `π`, whose log-odds `ζ` is a second predictor.
//!
//! With `f` the count's own distribution, a zero has probability `π + (1 - π) f(0)`, and any other
//! count `(1 - π) f(y)`.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::jet::Jet;
use super::special::{logistic, softplus};
use super::{
    Batch, Derivatives, Family, FamilyChoice, Link, ModelPart, Outcome, Shape, weighted_mean,
};

/// A family of counts with at most one parameter, and no constant at zero.
struct ZeroInflated<Counts>(Counts);

/// A family of counts, with excess zeros if the model has that part.
pub(super) fn with_any_zeros(
    counts: impl Family + 'static,
    choice: &FamilyChoice,
) -> Box<dyn Family> {
    match choice.other_parts.contains(ModelPart::ZeroInflation) {
        true => Box::new(ZeroInflated(counts)),
        false => Box::new(counts),
    }
}

impl<Counts: Family> ZeroInflated<Counts> {
    /// The count's own log-density, with `ζ` put in as argument 1.
    fn own<const A: usize>(&self, count: f64, eta: f64, parameters: &[f64]) -> Jet<A> {
        let (mut value, mut first, mut second, mut third) = ([0.0], [0.0; 2], [0.0; 4], [0.0; 2]);
        let n = 1 + parameters.len();
        self.0.evaluate(
            Batch {
                values: &[count],
                sizes: &[1.0],
                predictors: &[eta],
                parameters,
            },
            Derivatives {
                log_density: &mut value,
                first: &mut first[..n],
                second: &mut second[..n * n],
                third: &mut third[..n],
            },
        );
        let mut jet = Jet::flat(value[0]);
        for i in 0..n {
            (jet.first[2 * i], jet.third[2 * i]) = (first[i], third[i]);
            for j in 0..n {
                jet.second[2 * i][2 * j] = second[i * n + j];
            }
        }
        jet
    }

    fn evaluate_with<const A: usize>(&self, batch: Batch<'_>, mut out: Derivatives<'_>) {
        let of_zeta = |curve| Jet::<A>::along(std::array::from_fn(|i| f64::from(i == 1)), curve);
        for (row, &count) in batch.values.iter().enumerate() {
            let (eta, zeta) = (batch.predictors[2 * row], batch.predictors[2 * row + 1]);
            let counted =
                self.own(count, eta, batch.parameters) + of_zeta(Link::Logit.log_complement(zeta));
            if count > 0.0 {
                out.write(row, &counted);
                continue;
            }
            // The likelier source of the zero leads, and the other is a small correction.
            let excess = of_zeta(Link::Logit.log_probability(zeta));
            let (likelier, other) = if excess.value > counted.value {
                (excess, counted)
            } else {
                (counted, excess)
            };
            let gap = other - likelier;
            out.write(row, &(likelier + gap.through(softplus(gap.value))));
        }
    }
}

impl<Counts: Family> Family for ZeroInflated<Counts> {
    fn shape(&self) -> Shape {
        Shape {
            predictors: 2,
            ..self.0.shape()
        }
    }

    fn evaluate(&self, batch: Batch<'_>, out: Derivatives<'_>) {
        match self.0.shape().parameters {
            0 => self.evaluate_with::<2>(batch, out),
            _ => self.evaluate_with::<3>(batch, out),
        }
    }

    fn constant(&self, outcome: Outcome) -> f64 {
        self.0.constant(outcome)
    }

    fn start(
        &self,
        values: &[f64],
        sizes: &[f64],
        offsets: &[f64],
        frequencies: &[f64],
    ) -> Vec<f64> {
        let mut start = self.0.start(values, sizes, offsets, frequencies);
        let share =
            (0.5 * weighted_mean(frequencies, |row| f64::from(values[row] == 0.0))).max(0.01);
        start[0] -= (-share).ln_1p();
        start.insert(1, Link::Logit.predictor_of(share));
        start
    }

    fn information(&self, size: f64, predictors: &[f64], parameters: &[f64]) -> f64 {
        let zero: Jet<3> = self.own(0.0, predictors[0], parameters);
        let excess_given_zero = logistic(predictors[1] - zero.value).0;
        let lost = zero.value.exp() * zero.first[0].powi(2) * excess_given_zero;
        logistic(predictors[1]).1 * (self.0.information(size, &predictors[..1], parameters) - lost)
    }

    fn mean(&self, predictors: &[f64], parameters: &[f64], out: &mut [f64]) {
        self.0.mean(&predictors[..1], parameters, out);
        out[0] *= logistic(predictors[1]).1;
    }

    fn variance(&self, size: f64, predictors: &[f64], parameters: &[f64]) -> f64 {
        let ((excess, counted), mut mean) = (logistic(predictors[1]), [0.0]);
        self.0.mean(&predictors[..1], parameters, &mut mean);
        counted * (self.0.variance(size, &predictors[..1], parameters) + excess * mean[0] * mean[0])
    }

    fn cumulative(&self, outcome: Outcome, predictors: &[f64], parameters: &[f64]) -> (f64, f64) {
        let (excess, counted) = logistic(predictors[1]);
        let (below, up_to) = self.0.cumulative(outcome, &predictors[..1], parameters);
        let below = if outcome.value > 0.0 {
            excess + counted * below
        } else {
            0.0
        };
        (below, excess + counted * up_to)
    }

    fn draw(&self, size: f64, predictors: &[f64], parameters: &[f64], rng: &mut ChaCha8Rng) -> f64 {
        if rng.random::<f64>() < logistic(predictors[1]).0 {
            return 0.0;
        }
        self.0.draw(size, &predictors[..1], parameters, rng)
    }
}
