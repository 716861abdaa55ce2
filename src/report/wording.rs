//! The phrases that say what a model is and how it was estimated, for notes and for the methods.

use super::Context;
use super::labels::status_of;
use super::number::{count, counted};
use super::phrases::say;
use crate::results::{DfMethod, ErrorMethod, IntervalMethod, Model, RatioScale};
use crate::spec::Link;

/// `a`, `a and b`, or `a, b and c`.
pub fn listed<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|s| s.as_ref().into()).collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// With a capital first letter. Users' text is never passed here.
pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(chars)
        .collect()
}

/// The kind of model: `linear mixed model`, `logistic regression`.
pub fn kind(model: &Model) -> String {
    if !model.method.has_coefficients() {
        return if model.family.is_linear() {
            "regression tree"
        } else {
            "tree"
        }
        .into();
    }
    let link = model.link.unwrap_or(model.family.links[0]);
    let family = model.family.adjective.replace("{link}", link.adjective());
    let parts = model.other_parts.keys().filter_map(|part| part.words());
    let parts: String = parts.map(|words| format!("{} ", words.adjective)).collect();
    let noun = match (model.random.is_empty(), model.smooths.is_empty()) {
        (true, true) => "regression",
        (true, false) => "additive model",
        (false, true) => "mixed model",
        (false, false) => "additive mixed model",
    };
    format!("{parts}{family} {noun}")
}

/// What follows "fitted by".
pub fn estimator(model: &Model) -> String {
    let is_plain = model.random.is_empty() && model.smooths.is_empty();
    let is_least_squares = is_plain && model.family.is_linear() && is_on_own_scale(model);
    let likelihood = if model.dispersion.is_some() {
        "quasi-likelihood"
    } else {
        "maximum likelihood"
    };
    let method = model.method;
    let nodes = model.nodes.filter(|_| method.has_nodes());
    let nodes = nodes.map_or(String::new(), |nodes| {
        format!(", {}", counted(nodes, "node"))
    });
    match (method.estimator(), method.approximation()) {
        _ if is_least_squares && method.is_maximised() => match model.outcome.precision_weights {
            Some(_) => "weighted least squares".into(),
            None => "least squares".into(),
        },
        (Some(estimator), _) => estimator.into(),
        (None, Some(approximation)) if !is_plain => {
            format!("{likelihood} ({approximation}{nodes})")
        }
        (None, _) => likelihood.into(),
    }
}

/// What a coefficient is on the link scale, as a heading.
pub fn link_scale(model: &Model) -> &'static str {
    match (model.ratio_scale, model.link) {
        (Some(RatioScale::RateRatio), _) => "Log rate",
        (Some(RatioScale::HazardRatio), _) => "Log hazard",
        (Some(RatioScale::RiskRatio), _) => "Log risk",
        (Some(RatioScale::MeanRatio), _) | (_, Some(Link::Log)) => "Log mean",
        (Some(RatioScale::OddsRatio | RatioScale::RelativeOdds), _) | (_, Some(Link::Logit)) => {
            "Log-odds"
        }
        (_, Some(Link::Probit)) => "Probit",
        (_, Some(Link::Cloglog)) => "Cloglog",
        _ => "Estimate",
    }
}

/// Whether the coefficients are on the outcome's own scale.
pub fn is_on_own_scale(model: &Model) -> bool {
    matches!(model.link, None | Some(Link::Identity)) && model.ratio_scale.is_none()
}

/// A sentence on the intervals of the variance components, if there are any.
pub fn variance_intervals(model: &Model) -> Option<String> {
    let source = match model.inference.variance_intervals? {
        IntervalMethod::Profile => "from the profile likelihood".into(),
        IntervalMethod::Wald => "Wald intervals".into(),
        IntervalMethod::Exact => "exact, from the χ² distribution".into(),
        IntervalMethod::Posterior => "central posterior intervals".into(),
        IntervalMethod::Bootstrap => match model.inference.resamples {
            Some(refits) => format!(
                "percentiles of {} parametric bootstrap refits",
                count(refits)
            ),
            None => "percentiles of a parametric bootstrap".into(),
        },
    };
    Some(format!("Intervals of variance components are {source}."))
}

/// Names the correction of a generalized mixed model's standard errors.
const FEW_GROUPS_NOTE: &str = "Standard errors are corrected for few groups: they are taken at a \
     restricted (REML-type) estimate of the variances.";

impl Context<'_> {
    /// `Linear mixed model, fitted by …`
    pub fn estimator_note(&self, model: &Model) -> String {
        format!(
            "{}, fitted by {}.",
            capitalised(&kind(model)),
            estimator(model)
        )
    }

    /// Where the standard errors, tests and intervals come from.
    pub fn inference_notes(&self, model: &Model) -> Vec<String> {
        let methods = &model.inference;
        let errors = match (methods.standard_errors, &methods.clusters) {
            (ErrorMethod::Model, _) => None,
            (ErrorMethod::Restricted, _) => Some(FEW_GROUPS_NOTE.into()),
            (ErrorMethod::KenwardRoger, _) => Some("Standard errors have the Kenward-Roger adjustment.".into()),
            (ErrorMethod::Posterior, _) => Some(
                "Estimates are posterior means, with posterior standard deviations and central credible intervals.".into(),
            ),
            (_, Some(clusters)) => Some(format!(
                "Standard errors are cluster-robust (CR2), clustered by {}.",
                self.grouping(model, clusters)
            )),
            (_, None) => Some("Standard errors are robust to unequal variances (HC2).".into()),
        };
        let t_with = |name: &str| {
            Some(format!(
                "Tests and intervals use t with {name} degrees of freedom."
            ))
        };
        let tests = match methods.df {
            DfMethod::None => None,
            DfMethod::Normal => {
                Some("Tests and intervals use the normal distribution (Wald z).".into())
            }
            DfMethod::Residual => t_with("the residual"),
            DfMethod::Satterthwaite => t_with("Satterthwaite"),
            DfMethod::KenwardRoger => t_with("Kenward-Roger"),
            DfMethod::BetweenWithin => t_with("between-within"),
        };
        errors.into_iter().chain(tests).collect()
    }

    /// `Passed = yes`, if the outcome has a modelled level.
    pub(super) fn event(&self, model: &Model) -> Option<String> {
        let event = model.outcome.event.as_ref()?;
        let (variable, level) = match model.family.has_periods() {
            true => status_of(model).map(|name| (self.variable(name), self.level(name, event)))?,
            false => (self.outcome(model), self.category(model, event)),
        };
        Some(say!(self, "common.setting", variable, level))
    }

    /// The sentence that names the modelled event, if the outcome has one.
    pub fn event_note(&self, model: &Model) -> Option<String> {
        if model.outcome.event.is_none() && model.family.has_trials() {
            return Some(say!(
                self,
                "outcome.counted_events",
                outcome = self.outcome(model)
            ));
        }
        Some(say!(self, "outcome.event", event = self.event(model)?))
    }

    /// What was modelled: the event, the order of categories, the exposure and the weights.
    pub fn outcome_notes(&self, model: &Model) -> Vec<String> {
        let (of, outcome) = (&model.outcome, self.outcome(model));
        let mut notes = Vec::from_iter(self.event_note(model));
        if model.family.has_thresholds() && model.method.has_coefficients() {
            let key = (model.ratio_scale).map_or("outcome.order", |_| "outcome.order_of_ratios");
            let order = of
                .categories
                .iter()
                .map(|it| self.category(model, &it.name));
            notes.push(say!(
                self,
                key,
                outcome,
                order = Vec::from_iter(order).join(" < ")
            ));
        }
        if let Some(level) = &of.reference {
            let reference = self.category(model, level);
            notes.push(say!(self, "outcome.reference", outcome, reference));
        }
        if !of.offsets.is_empty() {
            notes.push(say!(
                self,
                "outcome.offset",
                offsets = of.offsets.join(" + ")
            ));
        }
        for (key, column) in [
            ("outcome.exposure", &of.exposure),
            ("outcome.precision_weights", &of.precision_weights),
            ("outcome.frequency_weights", &of.frequency_weights),
        ] {
            notes.extend(
                column
                    .iter()
                    .map(|it| say!(self, key, column = self.variable(it))),
            );
        }
        notes
    }

    /// `Sector: Public` for each factor of a model.
    pub(super) fn reference_levels(&self, model: &Model) -> Vec<String> {
        let variables: Vec<_> = model
            .coefficients
            .values()
            .flat_map(|c| &c.meaning.variables)
            .collect();
        let references = model
            .references
            .iter()
            .filter(|(_, level)| *level != "FALSE");
        references
            .map(|(name, level)| {
                let columns = variables
                    .iter()
                    .find(|v| v.name == *name)
                    .map(|v| &v.columns[..]);
                let label = self.expression(name, columns.unwrap_or_default());
                format!("{label}: {}", self.level(name, level))
            })
            .collect()
    }
}

/// The sentence that lists reference levels; empty if there are none.
pub(super) fn reference_note(levels: &[String]) -> String {
    match levels {
        [] => String::new(),
        [level] => format!("The reference level is {level}."),
        _ => format!("Reference levels are {}.", levels.join("; ")),
    }
}
