//! The scale that an effect is on, in words, and its numbers on the scale that readers prefer.

use super::question::Question;
use crate::inference::Fitted;
use crate::inference::description::ratio_scale;
use crate::results::effects::{Effect, EffectKind};
use crate::results::{Estimate, Interval, finite};
use crate::spec::Link;

/// Names the effect's scales.
pub(super) fn name(fitted: &Fitted, question: &Question<'_>, effect: &mut Effect) {
    let (family, response) = (fitted.design.matrices.family, &fitted.design.response);
    let mean = match question.grid().exposure {
        Some(_) => "rate",
        None => family.mean,
    };
    if question.uses_rows() {
        effect.scale = mean.to_owned();
        return;
    }
    effect.ratio_scale = ratio_scale(family);
    effect.scale = match family.link {
        Link::Identity => mean.to_owned(),
        Link::Log => format!("log {mean}"),
        Link::Logit => "log-odds".to_owned(),
        Link::Probit => "probit".to_owned(),
        Link::Cloglog => "complementary log-log".to_owned(),
    };
    if question.kind == EffectKind::Means && family.n_categories == 0 {
        // The mean of a transformed outcome goes back to a median, and not to a mean.
        let undone = response
            .transform
            .as_ref()
            .filter(|_| family.is_linear())
            .map(|_| "median");
        effect.response_scale = if family.link == Link::Identity {
            undone
        } else {
            Some(mean)
        }
        .map(String::from);
    }
}

/// A mean on the outcome's scale, or a slope or a contrast as a ratio.
pub(super) fn transformed(
    effect: &Effect,
    fitted: &Fitted,
    value: &Estimate,
    is_contrast: bool,
) -> Option<Interval> {
    if is_contrast || effect.kind != EffectKind::Means {
        return effect.ratio_scale.map(|_| value.map(f64::exp));
    }
    effect.response_scale.as_ref()?;
    Some(
        match (fitted.spec.link, &fitted.design.response.transform) {
            (Link::Identity, Some(transform)) => {
                let ends = [value.conf_low, value.conf_high].map(|end| end.unwrap_or(f64::NAN));
                let [estimate, conf_low, conf_high] = transform
                    .undo_interval(value.estimate.unwrap_or(f64::NAN), ends)
                    .map(finite);
                Interval {
                    estimate,
                    conf_low,
                    conf_high,
                }
            }
            (link, _) => value.map(|mean| link.mean_of(mean)),
        },
    )
}
