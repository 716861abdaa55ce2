//! Means, slopes, predictions and their contrasts.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::plots::EffectPlot;
use super::{
    Estimate, InferenceMethods, Interval, IntervalMethod, Meaning, RatioScale, Span, is_default,
};
use crate::spec::Averaging;

/// One entry of the spec's `effects`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effect {
    /// The id of its model.
    pub model: String,
    /// What is estimated.
    pub kind: EffectKind,
    /// The variable whose slope it is.
    #[serde(skip_serializing_if = "is_default")]
    pub slope: Option<String>,
    /// The variables whose values tell its estimates apart, in the order of [`Row::levels`].
    pub variables: Vec<String>,
    /// The last of those variables, within whose values the contrasts are made.
    #[serde(skip_serializing_if = "is_default")]
    pub within: Vec<String>,
    /// For each number shown at its default values, what each is: `−1 SD`, `Mean`, `+1 SD`, or the
    /// `Minimum` or `Maximum` where the data do not reach so far.
    #[serde(skip_serializing_if = "is_default")]
    pub landmarks: IndexMap<String, IndexMap<String, String>>,
    /// For a marginal effect of a factor, the level that the others are set against.
    #[serde(skip_serializing_if = "is_default")]
    pub references: IndexMap<String, String>,
    /// The scale of its estimates, in words, such as `log-odds` or `probability`.
    pub scale: String,
    /// The scale of its estimates' [`Row::transformed`], in words.
    #[serde(skip_serializing_if = "is_default")]
    pub response_scale: Option<String>,
    /// What an exponentiated slope or contrast is.
    #[serde(skip_serializing_if = "is_default")]
    pub ratio_scale: Option<RatioScale>,
    /// Whom it is for, in a model where that matters.
    #[serde(skip_serializing_if = "is_default")]
    pub groups: Option<Averaging>,
    /// The value at which each other variable is held.
    #[serde(skip_serializing_if = "is_default")]
    pub held: IndexMap<String, String>,
    /// The variables whose values are averaged over, with equal weights.
    #[serde(skip_serializing_if = "is_default")]
    pub averaged: Vec<String>,
    /// Predictors that the data's steps derive from a variable that it changes, and that follow it.
    #[serde(skip_serializing_if = "is_default")]
    pub derived_again: Vec<String>,
    /// Those that do not follow it, since they summarise other rows.
    #[serde(skip_serializing_if = "is_default")]
    pub not_derived_again: Vec<String>,
    /// Whether its standardised coefficients are of a refit, since centring changes the model.
    #[serde(skip_serializing_if = "is_default")]
    pub refitted: bool,
    /// Where its standard errors and degrees of freedom come from: as in its model's table.
    pub inference: InferenceMethods,
    /// How its intervals are found.
    pub intervals: Option<IntervalMethod>,
    /// Under keys such as `Public, Female`.
    pub estimates: IndexMap<String, Row>,
    /// Under keys such as `Public - Catholic`.
    pub contrasts: IndexMap<String, Row>,
    /// How the contrasts' tests and intervals allow for their number.
    #[serde(skip_serializing_if = "is_default")]
    pub adjustment: Option<Adjustment>,
    /// Where, along a numeric moderator, the slope's interval leaves out zero.
    #[serde(skip_serializing_if = "is_default")]
    pub regions: Vec<Regions>,
    /// What its figure shows. Without it, the figure lists the estimates.
    #[serde(skip)]
    pub plot: Option<EffectPlot>,
}

/// What an effect estimates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EffectKind {
    /// Estimated marginal means, on the link scale.
    #[default]
    Means,
    /// Simple slopes, on the link scale.
    Slope,
    /// Average predictions, on the outcome's scale.
    Predict,
    /// Average marginal effects, on the outcome's scale.
    Marginal,
    /// Standardised coefficients.
    Standardised,
}

/// One estimate or contrast.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    /// On the effect's scale.
    #[serde(flatten)]
    pub value: Estimate,
    /// For a mean, on the outcome's scale; for a slope or a contrast, as a ratio.
    #[serde(skip_serializing_if = "is_default")]
    pub transformed: Option<Interval>,
    /// The value of each of [`Effect::variables`]. A named contrast has none for those it combines.
    #[serde(skip_serializing_if = "is_default")]
    pub levels: Vec<Option<String>>,
    /// In a difference, the values of the estimate that is subtracted.
    #[serde(skip_serializing_if = "is_default")]
    pub against: Vec<Option<String>>,
    /// The name of a contrast that the spec defines.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// The outcome's category.
    #[serde(skip_serializing_if = "is_default")]
    pub category: Option<String>,
    /// For a marginal effect or a standardised coefficient, what changes.
    #[serde(skip_serializing_if = "is_default")]
    pub of: Option<Meaning>,
}

/// How tests and intervals allow for the number of contrasts in a family.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Adjustment {
    /// The studentised range, for tests and intervals.
    Tukey,
    /// The largest of the family's correlated t statistics, for tests and intervals.
    MultivariateT,
    /// Holm's steps for the tests, and Bonferroni's division for the intervals. Only stored results
    /// have it.
    Holm,
}

/// The Johnson-Neyman regions of one slope.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Regions {
    /// The moderator.
    pub moderator: String,
    /// The values of the other moderators, and the outcome's category.
    #[serde(skip_serializing_if = "is_default")]
    pub given: Vec<String>,
    /// The moderator's observed range, which is all that is searched.
    pub observed: Span,
    /// Where the slope's interval is above zero.
    pub positive: Vec<Span>,
    /// Where it is below zero.
    pub negative: Vec<Span>,
}
