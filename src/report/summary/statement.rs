//! One estimate as a sentence, with its direction, size, units and interval.

use crate::report::phrases::say;
use crate::report::table::Cell;
use crate::report::wording::{self, capitalised, listed};
use crate::report::{Context, estimates, labels};
use crate::results::{Estimate, Model, RatioScale};

/// The words for the estimates of one model.
pub(super) struct Speaker<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) model: &'a Model,
}

/// That `subject` is higher or lower under `comparison`.
pub(super) struct Statement {
    /// `the odds of Passed = yes`
    pub(super) subject: String,
    /// `at higher values of Age`
    pub(super) comparison: String,
    /// `Sector was Public`, for each variable that it is conditional on.
    pub(super) given: Vec<String>,
    /// `10.47 ms per day`
    pub(super) size: String,
    /// On the scale of `size`.
    pub(super) interval: Cell,
}

impl Speaker<'_> {
    /// It names a direction only where the interval leaves out zero.
    pub(super) fn state(&self, statement: Statement, estimate: &Estimate) -> Option<String> {
        let context = self.context;
        let Statement {
            subject,
            comparison,
            given,
            size,
            interval,
        } = statement;
        let direction = match estimate.conf_low.zip(estimate.conf_high)? {
            (low, _) if low > 0.0 => Some("summary.higher"),
            (_, high) if high < 0.0 => Some("summary.lower"),
            _ => None,
        };
        let numbers = format!("{size}, {}", self.uncertainty(&interval, estimate));
        let given = self.given(&given);
        Some(match direction {
            Some(key) => {
                let (comparison, direction) = (capitalised(&comparison), say!(context, key));
                say!(
                    context,
                    "summary.clear",
                    comparison,
                    subject,
                    direction,
                    given,
                    numbers
                )
            }
            None => say!(
                context,
                "summary.unclear",
                comparison,
                subject,
                given,
                numbers
            ),
        })
    }

    /// `95% CI [7.21, 13.73]`
    pub(super) fn interval(&self, interval: &Cell) -> String {
        let heading = self
            .context
            .interval_heading(self.model.method.is_posterior());
        format!("{heading} {}", interval.show(&self.context.style))
    }

    /// The interval, and the p-value if there is one.
    pub(super) fn uncertainty(&self, interval: &Cell, estimate: &Estimate) -> String {
        let p = estimate.p_value.map(|p| self.context.style.p_clause(p));
        Vec::from_iter([self.interval(interval)].into_iter().chain(p)).join(", ")
    }

    pub(super) fn given(&self, settings: &[String]) -> String {
        match settings {
            [] => String::new(),
            _ => say!(self.context, "summary.given", settings = listed(settings)),
        }
    }

    /// A coefficient as the table of models shows it, as a ratio where it is one, and its interval.
    pub(super) fn shown(&self, estimate: &Estimate) -> (String, Cell) {
        let [value, interval] = match self.model.ratio_scale {
            Some(_) => estimates::ratio(estimate),
            None => [estimates::value(estimate), estimates::interval(estimate)],
        };
        (value.show(&self.context.style), interval)
    }

    /// The size of a slope along the variable `per`, or else of a difference, and its interval.
    pub(super) fn size(&self, estimate: &Estimate, per: Option<&str>) -> (String, Cell) {
        let (context, model) = (self.context, self.model);
        let (value, interval) = self.shown(estimate);
        let size = match (
            model.ratio_scale,
            context.with_outcome_unit(model, value.clone()),
        ) {
            (Some(ratio), _) => format!("{} {value}", ratio.name()),
            (None, size) if per.is_none() => say!(context, "summary.difference", size),
            (None, size) => size,
        };
        (self.on_scale(self.per(size, per)), interval)
    }

    pub(super) fn per(&self, size: String, variable: Option<&str>) -> String {
        match variable {
            Some(name) => say!(
                self.context,
                "summary.per",
                size,
                unit = self.context.step_of(name)
            ),
            None => size,
        }
    }

    /// Names the link scale, where coefficients are neither ratios nor in the outcome's units.
    pub(super) fn on_scale(&self, size: String) -> String {
        if self.model.ratio_scale.is_some() || wording::is_on_own_scale(self.model) {
            return size;
        }
        let scale = wording::link_scale(self.model).to_lowercase();
        say!(self.context, "summary.on_scale", size, scale)
    }

    /// The modelled event, or else the outcome.
    pub(super) fn event(&self) -> String {
        let (context, model) = (self.context, self.model);
        let status = labels::status_of(model).map(|name| context.variable(name));
        let event = context.event(model).or(status);
        event.unwrap_or_else(|| match model.family.has_periods() {
            true => say!(context, "summary.the_event"),
            false => context.outcome_in_sentence(model),
        })
    }

    /// What a positive coefficient raises.
    pub(super) fn subject(&self) -> String {
        let (context, model) = (self.context, self.model);
        let (outcome, family) = (context.outcome_in_sentence(model), model.family);
        let has_events =
            family.has_trials() || family.has_periods() || model.outcome.event.is_some();
        let key = match model.ratio_scale {
            Some(RatioScale::OddsRatio) if family.has_thresholds() => "summary.odds_of_higher",
            _ if family.has_thresholds() => return outcome,
            Some(RatioScale::OddsRatio | RatioScale::RelativeOdds) => "summary.odds",
            Some(RatioScale::HazardRatio) => "summary.hazard",
            Some(RatioScale::RateRatio) => "summary.rate",
            Some(RatioScale::MeanRatio) => "summary.mean",
            Some(RatioScale::RiskRatio) => "summary.probability",
            None if has_events => "summary.probability",
            None => return outcome,
        };
        say!(context, key, outcome, event = self.event())
    }

    pub(super) fn along(&self, name: &str, columns: &[String]) -> String {
        let variable = self.context.in_sentence(name, columns);
        say!(self.context, "summary.along", variable)
    }

    /// `Sector was Public`
    pub(super) fn setting(&self, name: &str, columns: &[String], level: &str) -> String {
        let context = self.context;
        let (variable, level) = (
            context.in_sentence(name, columns),
            context.value_of(name, level),
        );
        say!(context, "summary.was", variable, level)
    }

    /// `Sector was Catholic rather than Public`
    pub(super) fn rather_than(&self, name: &str, columns: &[String], levels: [&str; 2]) -> String {
        let context = self.context;
        let [level, reference] = levels.map(|level| context.value_of(name, level));
        let variable = context.in_sentence(name, columns);
        say!(context, "summary.rather_than", variable, level, reference)
    }

    pub(super) fn place(&self, settings: &[String]) -> String {
        say!(self.context, "summary.where", settings = listed(settings))
    }
}
