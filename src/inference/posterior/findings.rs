//! Whether the draws can be trusted.

use crate::fit::bayes::{LARGEST_RHAT, LEAST_EFFECTIVE_SIZE};
use crate::results::posterior::{PosteriorSummary, Sampled};
use crate::results::{Code, Finding};

pub(super) fn of(id: &str, summary: &PosteriorSummary) -> Vec<Finding> {
    let warning =
        |code, message: Option<String>| message.map(|message| Finding::warning(code, id, message));
    [
        warning(Code::NotConverged, unmixed(summary)),
        warning(Code::Divergences, divergent(summary)),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn unmixed(summary: &PosteriorSummary) -> Option<String> {
    // A parameter that never moved has no diagnostics, and is the worst case of all.
    let rhat = |parameter: &Sampled| parameter.estimate.rhat.unwrap_or(f64::INFINITY);
    let size = |parameter: &Sampled| {
        parameter
            .estimate
            .ess_bulk
            .unwrap_or(0.0)
            .min(parameter.estimate.ess_tail.unwrap_or(0.0))
    };
    let apart = summary
        .parameters
        .iter()
        .max_by(|a, b| rhat(a).total_cmp(&rhat(b)))?;
    let slow = summary
        .parameters
        .iter()
        .min_by(|a, b| size(a).total_cmp(&size(b)))?;
    let mut seen = Vec::new();
    if rhat(apart) > LARGEST_RHAT {
        seen.push(format!(
            "R-hat is {:.3} for `{}`, where chains that agree give at most {LARGEST_RHAT}",
            rhat(apart),
            apart.name
        ));
    }
    if size(slow) < LEAST_EFFECTIVE_SIZE {
        seen.push(format!("the draws of `{}` are worth only {:.0} independent ones, where {LEAST_EFFECTIVE_SIZE} are needed", slow.name, size(slow)));
    }
    let needed =
        summary.draws as f64 * (2.0 * LEAST_EFFECTIVE_SIZE / size(slow).max(1.0)).clamp(2.0, 50.0);
    let (draws, warmup) = (
        (needed as usize).next_multiple_of(1000).min(100_000),
        summary.warmup.max(1000),
    );
    (!seen.is_empty()).then(|| {
        format!(
            "The chains have not mixed: {}. Another seed could give other means and intervals. Set `sampler: {{warmup: {warmup}, draws: {draws}}}`; if that does not help, simplify the random terms or tighten their priors.",
            seen.join("; and ")
        )
    })
}

fn divergent(summary: &PosteriorSummary) -> Option<String> {
    let advice = if summary.target_accept < 0.99 {
        "Set `sampler: {target_accept: 0.99}`, or give"
    } else {
        "Give"
    };
    (summary.divergences > 0).then(|| {
        format!(
            "{} of {} trajectories diverged, so the sampler may have missed a part of the posterior, and the intervals may be too narrow. {advice} the deviations between groups a tighter prior, such as `priors: {{sd: half_normal(SCALE)}}`, or drop a random term that the data say little about.",
            summary.divergences,
            summary.chains * summary.draws
        )
    })
}
