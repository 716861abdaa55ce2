//! Whether the draws can be trusted.

use crate::fit::bayes::{LARGEST_RHAT, LEAST_EFFECTIVE_SIZE};
use crate::results::posterior::{PosteriorSummary, Sampled};
use crate::results::{Code, Finding};

pub(super) fn of(id: &str, has_groups: bool, summary: &PosteriorSummary) -> Vec<Finding> {
    let warning =
        |code, message: Option<String>| message.map(|message| Finding::warning(code, id, message));
    [
        warning(Code::NotConverged, unmixed(summary)),
        warning(Code::Divergences, divergent(summary, has_groups)),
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
    let remedy = match draws > summary.draws {
        true => format!("In `sampler`, set `warmup: {warmup}` and `draws: {draws}`."),
        false => "No more draws are allowed, so the model needs priors that say more.".into(),
    };
    (!seen.is_empty()).then(|| {
        format!(
            "The chains have not mixed: {}. Another seed could give other means and intervals. {remedy}",
            seen.join("; and ")
        )
    })
}

fn divergent(summary: &PosteriorSummary, has_groups: bool) -> Option<String> {
    let remedy = match (summary.target_accept < 0.99, has_groups) {
        (true, _) => "In `sampler`, set `target_accept: 0.99`, which takes smaller steps.",
        (false, true) => {
            "The steps are already small. If you know roughly how much the groups differ, say so in the prior `sd`."
        }
        (false, false) => {
            "The steps are already small. If you know roughly how large the effects are, say so in `priors`."
        }
    };
    (summary.divergences > 0).then(|| {
        format!(
            "{} of {} trajectories diverged, so the sampler may have missed a part of the posterior, and the intervals may be too narrow. {remedy}",
            summary.divergences,
            summary.chains * summary.draws
        )
    })
}
