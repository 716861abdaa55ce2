//! The variance components and group effects of one grouping.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Estimate, Interval, Meaning, Span, is_default};

/// All the random terms of one grouping. The maps' keys name its random coefficients.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grouping {
    /// The number of groups that have rows.
    pub n_levels: usize,
    /// The columns of the data that define the groups: two for `batch:cask`.
    pub columns: Vec<String>,
    /// The observations in a group.
    pub sizes: GroupSizes,
    /// The groupings in one of whose groups each of these lies wholly.
    #[serde(skip_serializing_if = "is_default")]
    pub nested_in: Vec<String>,
    /// The standard deviations.
    pub sd: IndexMap<String, StandardDeviation>,
    /// The correlations that are estimated, under keys such as `(Intercept), Days`.
    pub cor: IndexMap<String, Correlation>,
    /// This grouping's part of the model's `icc`.
    #[serde(skip_serializing_if = "is_default")]
    pub icc: Option<f64>,
    /// The median of the odds ratio between like members of two groups, the higher over the lower.
    #[serde(skip_serializing_if = "is_default")]
    pub median_odds_ratio: Option<f64>,
    /// The same on any other [`super::RatioScale`], such as the median rate ratio.
    #[serde(skip_serializing_if = "is_default")]
    pub median_ratio: Option<f64>,
    /// The mean share of the variance of a group's own estimate that is true variance.
    #[serde(skip_serializing_if = "is_default")]
    pub reliability: IndexMap<String, f64>,
    /// Where 95% of the groups' coefficients lie.
    #[serde(skip_serializing_if = "is_default")]
    pub plausible_range: IndexMap<String, PlausibleRange>,
    /// Each group's effects, where the spec asks for them.
    #[serde(skip_serializing_if = "is_default")]
    pub effects: IndexMap<String, IndexMap<String, Estimate>>,
    /// Each group's influence, where the spec asks for it.
    #[serde(skip_serializing_if = "is_default")]
    pub cooks_distance: IndexMap<String, f64>,
}

/// The observations in a group.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GroupSizes {
    /// The fewest.
    pub min: u64,
    /// The mean.
    pub mean: f64,
    /// The most.
    pub max: u64,
}

/// The standard deviation of a random coefficient.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StandardDeviation {
    /// The standard deviation, which has no test.
    #[serde(flatten)]
    pub value: Estimate,
    /// Its square.
    pub variance: Interval,
    /// What the coefficient multiplies.
    #[serde(flatten)]
    pub meaning: Meaning,
}

/// The correlation of two random coefficients.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Correlation {
    /// The correlation, which is absent where either standard deviation is zero.
    #[serde(flatten)]
    pub value: Estimate,
    /// Their covariance.
    pub covariance: f64,
    /// Their keys in [`Grouping::sd`].
    pub between: [String; 2],
}

/// The range in which 95% of the groups' coefficients lie.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlausibleRange {
    /// Its ends.
    #[serde(flatten)]
    pub span: Span,
    /// The scale of the ends.
    pub scale: RangeScale,
}

/// The scale of a [`PlausibleRange`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RangeScale {
    /// That of the coefficients.
    #[default]
    Link,
    /// A probability, rate or mean: for an intercept.
    Response,
    /// The model's [`super::RatioScale`]: for a slope.
    Ratio,
}
