//! How means, slopes and predictions were computed.

use indexmap::IndexSet;

use crate::report::Context;
use crate::report::number::count;
use crate::report::phrases::say;
use crate::report::wording::listed;
use crate::results::effects::{Adjustment, Effect, EffectKind};
use crate::results::{IntervalMethod, Model};
use crate::spec::Averaging;

pub(super) fn sentences(context: &Context) -> Vec<String> {
    let mut sentences = IndexSet::new();
    for effect in context.results.effects.values() {
        let Some(model) = context.results.models.get(&effect.model) else {
            continue;
        };
        let keys = [
            Some(definition(effect, model)),
            whom(effect),
            aside(effect, model),
            adjustment(effect),
            (!effect.regions.is_empty()).then_some("effects.regions"),
        ];
        sentences.extend(keys.into_iter().flatten().map(|key| say!(context, key)));
        sentences.extend(intervals(context, effect, model));
        sentences.extend(other_variables(context, effect));
    }
    sentences.into_iter().collect()
}

fn definition(effect: &Effect, model: &Model) -> &'static str {
    match effect.kind {
        EffectKind::Means => "effects.means",
        EffectKind::Slope => "effects.slope",
        EffectKind::Predict => "effects.predict",
        EffectKind::Marginal => "effects.marginal",
        EffectKind::Standardised if model.family.is_linear() => "effects.standardised_linear",
        EffectKind::Standardised => "effects.standardised",
    }
}

fn whom(effect: &Effect) -> Option<&'static str> {
    Some(match (effect.groups?, effect.kind) {
        (Averaging::Average, _) => "effects.population",
        (_, EffectKind::Slope | EffectKind::Standardised) => "effects.unit_specific",
        _ => "effects.typical",
    })
}

fn aside(effect: &Effect, model: &Model) -> Option<&'static str> {
    Some(match effect.kind {
        EffectKind::Means if model.family.has_thresholds() => "effects.latent",
        EffectKind::Means if !model.smooths.is_empty() => "effects.smooth",
        EffectKind::Means if effect.response_scale.as_deref() == Some("median") => "effects.median",
        EffectKind::Means if !model.other_parts.is_empty() => "effects.means_with_zeros",
        EffectKind::Slope if !model.other_parts.is_empty() => "effects.slopes_with_zeros",
        EffectKind::Standardised if effect.refitted => "effects.refitted",
        _ => return None,
    })
}

fn adjustment(effect: &Effect) -> Option<&'static str> {
    Some(match effect.adjustment? {
        Adjustment::Tukey => "effects.tukey",
        Adjustment::MultivariateT => "effects.multivariate_t",
        Adjustment::Holm => "effects.holm",
    })
}

fn intervals(context: &Context, effect: &Effect, model: &Model) -> Option<String> {
    let is_on_outcome = matches!(effect.kind, EffectKind::Predict | EffectKind::Marginal);
    match effect.intervals? {
        IntervalMethod::Bootstrap => {
            let refits = count(effect.inference.resamples?);
            Some(say!(context, "effects.bootstrap", refits))
        }
        IntervalMethod::Wald if is_on_outcome && !model.family.is_linear() => {
            Some(say!(context, "effects.delta_method"))
        }
        _ => None,
    }
}

/// What became of the predictors that an effect does not name.
fn other_variables(context: &Context, of: &Effect) -> Vec<String> {
    let label = |name: &String| context.in_sentence(name, &[]);
    let kind = match (of.kind, &of.slope) {
        (EffectKind::Means, _) => say!(context, "effects.kind_means"),
        (_, Some(name)) => say!(context, "effects.kind_slope", variable = label(name)),
        _ => say!(context, "effects.kind_other"),
    };
    let effect = match listed(of.variables.iter().map(label)) {
        variables if variables.is_empty() => say!(context, "effects.named_overall", kind),
        variables => say!(context, "effects.named", kind, variables),
    };
    let settings = listed(of.held.iter().map(|(name, level)| {
        let level = context.value_of(name, level);
        say!(context, "effects.held_at", variable = label(name), level)
    }));
    let held = (!settings.is_empty()).then(|| say!(context, "effects.held", effect, settings));
    let lists = [
        ("effects.averaged", &of.averaged),
        ("effects.derived_again", &of.derived_again),
        ("effects.not_derived_again", &of.not_derived_again),
    ];
    let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
    let lists = lists.map(|(key, names)| {
        say!(
            context,
            key,
            effect,
            variables = listed(names.iter().map(label))
        )
    });
    held.into_iter().chain(lists).collect()
}
