//! The log-densities of single priors, and draws from them.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Gamma, StandardNormal, StudentT};

use crate::spec::Prior;

/// The log-density up to a constant, and its derivative. That of LKJ is for two effects.
pub(super) fn log_density(prior: Prior, x: f64) -> (f64, f64) {
    match prior {
        Prior::Bell {
            df,
            location,
            scale,
        } => {
            let z = (x - location) / scale;
            if df.is_infinite() {
                (-0.5 * z * z, -z / scale)
            } else {
                (
                    -0.5 * (df + 1.0) * (z * z / df).ln_1p(),
                    -(df + 1.0) * z / ((df + z * z) * scale),
                )
            }
        }
        Prior::Half { df, scale } => log_density(
            Prior::Bell {
                df,
                location: 0.0,
                scale,
            },
            x,
        ),
        Prior::Gamma { shape, rate } => {
            ((shape - 1.0) * x.ln() - rate * x, (shape - 1.0) / x - rate)
        }
        Prior::Lkj(shape) => (
            (shape - 1.0) * (-x * x).ln_1p(),
            -2.0 * (shape - 1.0) * x / (1.0 - x * x),
        ),
    }
}

/// One draw. That of LKJ is the correlation of two effects.
pub(super) fn draw(prior: Prior, rng: &mut ChaCha8Rng) -> f64 {
    match prior {
        Prior::Bell {
            df,
            location,
            scale,
        } => {
            let standard = match StudentT::new(df) {
                Ok(t) if df.is_finite() => rng.sample(t),
                _ => rng.sample(StandardNormal),
            };
            location + scale * standard
        }
        Prior::Half { df, scale } => draw(
            Prior::Bell {
                df,
                location: 0.0,
                scale,
            },
            rng,
        )
        .abs(),
        Prior::Gamma { shape, rate } => {
            Gamma::new(shape, rate.recip()).map_or(shape / rate, |gamma| rng.sample(gamma))
        }
        Prior::Lkj(shape) => {
            let [up, down] =
                [(); 2].map(|()| draw(Prior::Gamma { shape, rate: 1.0 }, rng) + f64::MIN_POSITIVE);
            (up - down) / (up + down)
        }
    }
}

/// A number to three digits, so that a default prior is used exactly as it is printed.
pub(super) fn rounded(number: f64) -> f64 {
    format!("{number:.2e}").parse().unwrap_or(number)
}
