//! How far two runs of one sampler may differ.
//!
//! A sampler turns a difference in the last digit into altogether different draws. The means of two
//! runs of n effective draws then differ with a standard deviation of σ √(2 / n), where σ is the
//! posterior's. Every σ and n here is the new run's, so that stored results cannot widen their own
//! allowance.

use serde_json::Value;

use super::members;

/// How many Monte Carlo errors apart two runs may be.
const MONTE_CARLO_ERRORS: f64 = 5.0;
/// The effective draws assumed where a model states none: the fewest that pass unwarned.
const FEWEST_DRAWS: f64 = 400.0;
/// The Monte Carlo error of a normal's 2.5% point, over that of its mean.
const TAIL_ERROR: f64 = 2.7;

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

/// The least effective sample size anywhere in these models.
pub(super) fn fewest_draws<'a>(models: impl Iterator<Item = &'a Value>) -> f64 {
    fn least(value: &Value) -> Option<f64> {
        let size = |(key, member): (&String, &Value)| match key.as_str() {
            "ess_bulk" | "ess_tail" => member.as_f64(),
            _ => least(member),
        };
        members(value).filter_map(size).reduce(f64::min)
    }
    (models.filter_map(least).reduce(f64::min)).unwrap_or(FEWEST_DRAWS)
}

/// Whether a key describes the run and not the posterior, or follows from compared values in a way
/// that magnifies their error. The findings that these raise are compared.
pub(super) fn is_of_the_run(key: &str) -> bool {
    const OF_THE_SAMPLER: &str = "rhat ess_bulk ess_tail mcse divergences tree_depth cut_short e_bfmi largest_k n_unreliable";
    const MAGNIFIED: &str = "diagnostics regions weight evidence_ratio confidence_set selected_by";
    (OF_THE_SAMPLER.split(' ').chain(MAGNIFIED.split(' '))).any(|known| known == key)
}

/// The allowed difference of two means, as a share of the posterior's standard deviation.
pub(super) fn allowance(draws: f64) -> f64 {
    MONTE_CARLO_ERRORS * (2.0 / draws).sqrt()
}

/// Whether two values of `key` agree. `holder` is the new object that has that key.
pub(super) fn agree(key: &str, old: f64, new: f64, holder: &Value, draws: f64) -> bool {
    let own = |key: &str| holder[key].as_f64();
    let allowed = |size: &str| allowance(own(size).unwrap_or(draws));
    let width = |low: &str, high: &str| Some(own(high)? - own(low)?);
    let std_dev = own("std_error").or(width("conf_low", "conf_high").map(|width| width / 4.0));
    let most = match (key, std_dev) {
        ("estimate", Some(std_dev)) => std_dev * allowed("ess_bulk"),
        ("conf_low" | "conf_high", Some(std_dev)) => {
            // A long tail has more error than a normal's.
            let reach = own("estimate").map_or(0.0, |mean| (new - mean).abs());
            TAIL_ERROR * std_dev.max(reach) * allowed("ess_tail")
        }
        ("low" | "high", _) => width("low", "high").unwrap_or(0.0) * TAIL_ERROR * allowance(draws),
        ("std_error", _) => return (old / new).ln().abs() <= 2.0 * allowed("ess_tail"),
        // Sums over the rows, whose Monte Carlo error is small beside their standard error.
        ("elpd" | "p_loo" | "delta" | "delta_std_error", _) => {
            std_dev.unwrap_or(0.0).max(10.0) * allowance(draws)
        }
        // That of two group effects follows from their standard deviations and their correlation.
        ("covariance", _) => f64::INFINITY,
        // A share or a probability has a standard deviation of at most a half.
        _ => new.abs().max(0.5) * allowance(draws),
    };
    (old - new).abs() <= most
}

/// Whether the model that a selection used to find best is as good as its best now.
pub(super) fn is_near_tie(old: &Value, new: &Value, draws: f64) -> bool {
    let former = &new["models"][old["best"].as_str().unwrap_or("")];
    (former["delta"].as_f64()).is_some_and(|delta| agree("delta", 0.0, delta, former, draws))
}
