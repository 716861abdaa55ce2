//! How far a number may move, on another processor, and still be the same result.
//!
//! Vector instructions change the order of sums, so an optimiser stops a hair away. A sampler
//! turns that hair into altogether different draws, which agree only within Monte Carlo error.

use serde_json::Value;

use super::members;

/// The share of a number, or of its standard error, by which it may move.
const RELATIVE: f64 = 1e-5;
/// What counts as zero in a number that has no standard error.
const ZERO: f64 = 1e-9;
/// How many Monte Carlo errors apart two runs of a sampler may be.
const MONTE_CARLO_ERRORS: f64 = 5.0;
/// The effective draws assumed where an estimate states none: the fewest that pass unwarned.
const FEWEST_DRAWS: f64 = 400.0;

/// Whether two values of `key` agree. `scale` is a standard error, or the size of a whole matrix.
pub(super) fn agree(key: &str, old: f64, new: f64, scale: Option<f64>) -> bool {
    let (gap, size) = ((old - new).abs(), old.abs().max(new.abs()));
    let allowed = match key {
        // These are large, and only their differences mean anything.
        "log_lik" | "log_lik_ml" | "aic" | "aicc" | "bic" | "qaicc" => 1e-5 + 1e-9 * size,
        "delta" | "statistic" => RELATIVE * size.max(1.0),
        // A far tail moves in proportion to the square of its statistic.
        "p_value" | "weight" => {
            RELATIVE * size * (1.0 - 2.0 * size.max(f64::MIN_POSITIVE).ln()) + 1e-300
        }
        "estimate" | "conf_low" | "conf_high" | "std_error" | "lower" if scale.is_some() => {
            RELATIVE * size.max(scale.unwrap_or(0.0))
        }
        _ => RELATIVE * size + ZERO,
    };
    gap <= allowed
}

/// Whether two estimates could come from two runs of one sampler.
pub(super) fn agree_as_draws(old: &Value, new: &Value) -> bool {
    let both = |key: &str| old[key].as_f64().zip(new[key].as_f64());
    let Some(deviation) = both("std_error").map(|(old, new)| old.max(new)) else {
        return true;
    };
    let error = |key: &str| {
        let draws = both(key).map_or(FEWEST_DRAWS, |(old, new)| old.min(new));
        MONTE_CARLO_ERRORS * (2.0 / draws).sqrt()
    };
    let within =
        |key: &str, allowed: f64| both(key).is_none_or(|(old, new)| (old - new).abs() <= allowed);
    // A normal's 2.5% point has 2.7 times the error of its mean. A long tail has more.
    let end_agrees = |key: &str| {
        let reach = new[key]
            .as_f64()
            .zip(new["estimate"].as_f64())
            .map_or(0.0, |(end, mean)| (end - mean).abs());
        within(key, 2.7 * deviation.max(reach) * error("ess_tail"))
    };
    within("estimate", deviation * error("ess_bulk"))
        && end_agrees("conf_low")
        && end_agrees("conf_high")
}

/// The ids of the posteriors whose draws differ, as every one of their effective sizes shows.
pub(super) fn redrawn_posteriors(old: &Value, new: &Value) -> Vec<String> {
    let is_redrawn = |id: &String, model: &Value| {
        let sizes: Vec<(f64, f64)> = members(&model["coefficients"])
            .chain(members(&model["thresholds"]))
            .filter_map(|(term, estimate)| {
                let stored = &old["models"][id];
                let before = stored["coefficients"]
                    .get(term)
                    .unwrap_or(&stored["thresholds"][term]);
                before["ess_bulk"]
                    .as_f64()
                    .zip(estimate["ess_bulk"].as_f64())
            })
            .collect();
        !sizes.is_empty() && sizes.iter().all(|(old, new)| old != new)
    };
    members(&new["models"])
        .filter(|(id, model)| is_redrawn(id, model))
        .map(|(id, _)| id.clone())
        .collect()
}
