//! How far a number may move, on another processor, and still be the same result.
//!
//! Vector instructions change the order of sums, so an optimiser stops a hair away.

/// The share of a number, or of its standard error, by which it may move.
const RELATIVE: f64 = 1e-5;
/// What counts as zero in a number that has no standard error.
const ZERO: f64 = 1e-9;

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
