//! The sentences that say how an effect was computed, and where a slope is clear of zero.

use super::View;
use crate::report::wording::listed;
use crate::results::effects::{Adjustment, EffectKind, Regions};
use crate::results::{IntervalMethod, Span};
use crate::spec::Averaging;

impl View<'_> {
    /// The notes under a table. The methods define the effect, and say how it is tested.
    pub(super) fn notes(&self) -> Vec<String> {
        let (context, effect, model) = (self.context, self.effect, self.model);
        let mut notes = Vec::new();
        if context.results.models.len() > 1 {
            notes.push(format!(
                "Estimates are from {}.",
                context.model(&effect.model)
            ));
        }
        notes.extend(self.whom().map(String::from));
        let setting = |(name, level): (&String, &String)| {
            format!("{} = {}", context.variable(name), self.level(name, level))
        };
        if !effect.held.is_empty() {
            notes.push(format!(
                "Held at {}.",
                listed(effect.held.iter().map(setting))
            ));
        }
        if !effect.averaged.is_empty() {
            notes.push(format!(
                "Averaged with equal weights over the values of {}.",
                self.variables(&effect.averaged)
            ));
        }
        if !effect.references.is_empty() {
            notes.push(format!(
                "Levels are set against {}.",
                listed(effect.references.iter().map(setting))
            ));
        }
        if !effect.derived_again.is_empty() {
            notes.push(format!(
                "Derived columns follow their sources: {}.",
                self.variables(&effect.derived_again)
            ));
        }
        if !effect.not_derived_again.is_empty() {
            notes.push(format!(
                "Summaries of other rows do not change with one row's values: {}.",
                self.variables(&effect.not_derived_again)
            ));
        }
        let on_link_scale = matches!(effect.kind, EffectKind::Means | EffectKind::Slope);
        let aside = match effect.kind {
            EffectKind::Means if model.family.has_thresholds() => {
                "The scale is the latent one, with zero at the mean of the thresholds."
            }
            EffectKind::Means if !model.smooths.is_empty() => {
                "A smooth of a variable that is not named here is averaged over the data."
            }
            EffectKind::Means if effect.response_scale.as_deref() == Some("median") => {
                "The median is the mean taken back to the untransformed outcome."
            }
            EffectKind::Standardised if effect.refitted => {
                "Centring the variables changes this model, so these are from a new fit."
            }
            EffectKind::Means if !model.other_parts.is_empty() => {
                "Means on the outcome's scale include the excess zeros. Their logarithms, and all contrasts, are of the count part alone."
            }
            _ if on_link_scale && !model.other_parts.is_empty() => {
                "Excess zeros are left aside: this is the count part alone."
            }
            _ => "",
        };
        notes.extend((!aside.is_empty()).then(|| aside.to_owned()));
        notes.extend(self.intervals());
        notes.extend(context.event_note(model));
        notes.extend(context.doubts(&effect.model, model));
        notes
    }

    pub(super) fn whom(&self) -> Option<&'static str> {
        Some(match (self.effect.groups?, self.effect.kind) {
            (Averaging::Average, _) => "Population averages are integrated over the group effects.",
            (_, EffectKind::Slope | EffectKind::Standardised) => {
                "Slopes on the link scale are unit-specific: they hold the group effects fixed."
            }
            _ => {
                "Values for a typical group set the group effects to zero, and are not population averages."
            }
        })
    }

    pub(super) fn adjustment(&self) -> Option<&'static str> {
        Some(match self.effect.adjustment? {
            Adjustment::Tukey => {
                "The p-values and intervals of pairwise contrasts have Tukey's adjustment."
            }
            Adjustment::MultivariateT => {
                "The p-values and intervals of contrasts are adjusted by the multivariate t distribution."
            }
            Adjustment::Holm => {
                "The p-values of contrasts have Holm's adjustment, and their intervals Bonferroni's."
            }
        })
    }

    pub(super) fn intervals(&self) -> Option<String> {
        let is_nonlinear = matches!(self.effect.kind, EffectKind::Predict | EffectKind::Marginal)
            && !self.model.family.is_linear();
        match self.effect.intervals? {
            IntervalMethod::Bootstrap => Some(format!(
                "The intervals and p-values of effects are instead from the percentiles of {} parametric bootstrap refits.",
                crate::report::number::count(self.effect.inference.resamples?)
            )),
            IntervalMethod::Wald if is_nonlinear => {
                Some("Standard errors on the outcome's scale come from the delta method.".into())
            }
            _ => None,
        }
    }

    /// The Johnson-Neyman regions of one slope, in a sentence.
    pub(super) fn regions(&self, regions: &Regions) -> String {
        let (context, observed) = (self.context, regions.observed);
        let number = |value: f64| {
            context
                .style
                .amount_beside(value, (observed.high - observed.low) / 10.0)
        };
        let place = |span: &Span| match (span.low == observed.low, span.high == observed.high) {
            (true, true) => "throughout".to_owned(),
            (true, false) => format!("below {}", number(span.high)),
            (false, true) => format!("above {}", number(span.low)),
            (false, false) => format!("between {} and {}", number(span.low), number(span.high)),
        };
        let signs = [
            ("positive", &regions.positive),
            ("negative", &regions.negative),
        ];
        let found = signs.iter().filter(|(_, spans)| !spans.is_empty());
        let found: Vec<String> = found
            .map(|(sign, spans)| format!("{sign} {}", listed(spans.iter().map(place))))
            .collect();
        let verdict = if found.is_empty() {
            "nowhere distinguishable from zero".into()
        } else {
            format!("clearly {}", found.join(", and "))
        };
        let given = if regions.given.is_empty() {
            String::new()
        } else {
            format!(" ({})", regions.given.join(", "))
        };
        format!(
            "Over the observed range of {}, from {} to {}, the slope{given} is {verdict}, judged by its {} interval (Johnson-Neyman).",
            context.variable(&regions.moderator),
            number(observed.low),
            number(observed.high),
            context.confidence()
        )
    }
}
