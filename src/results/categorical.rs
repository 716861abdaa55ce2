//! What ordinal, multinomial and hazard models add to a summary.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Coefficient, Interval, JointTest};

/// Tests of whether one coefficient serves every threshold of an ordinal model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OddsTests {
    /// Of all the terms at once.
    pub model: JointTest,
    /// Of each term.
    pub terms: IndexMap<String, JointTest>,
}

/// The log-odds of one category of a multinomial outcome against another.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pair {
    /// The category whose odds are given.
    pub category: String,
    /// The one that it is set against.
    pub against: String,
    /// Keyed by column, with no category in the name.
    pub coefficients: IndexMap<String, Coefficient>,
}

/// One period of a hazard model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Period {
    /// The people at risk in it.
    pub at_risk: u64,
    /// The events in it.
    pub events: u64,
    /// The fitted probability of the event in it, for a typical group at the predictors' means.
    pub hazard: Interval,
    /// The probability of passing its end without the event, likewise.
    pub survival: Interval,
}
