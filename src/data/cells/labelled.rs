//! Value labels, as SPSS and Stata files have them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Marks;
use crate::data::Factor;
use crate::data::names::tidy;

/// The labels of these codes in the codes' order, if every code has one. Where the column
/// `is_nominal` one label is enough, and a code without one stands for itself.
///
/// Labels that `marks` lists become missing. Codes that share a label stay apart.
pub(in crate::data) fn labelled<'a>(
    codes: &Factor,
    label_of: impl Fn(usize) -> Option<&'a str>,
    is_nominal: bool,
    marks: &Marks,
) -> Option<Factor> {
    let label = |level| label_of(level).map(tidy).filter(|label| !label.is_empty());
    (0..codes.levels.len()).find_map(label)?;
    let or_code = |level| label(level).or(is_nominal.then(|| Cow::from(&codes.levels[level])));
    let labels: Vec<_> = (0..codes.levels.len())
        .map(or_code)
        .collect::<Option<_>>()?;
    let mut uses = HashMap::new();
    for label in &labels {
        *uses.entry(label).or_insert(0) += 1;
    }
    let name = |(label, code): (&Cow<'_, str>, &String)| match uses[label] {
        1 => String::from(label.clone()),
        _ => format!("{label} ({code})"),
    };
    let levels: Vec<String> = labels.iter().zip(codes.levels.iter()).map(name).collect();
    if HashSet::<&String>::from_iter(&levels).len() < levels.len() {
        return None;
    }
    let kept: Vec<usize> = (0..labels.len())
        .filter(|&at| !marks.lists_label(&labels[at]))
        .collect();
    let factor = Factor {
        levels: Arc::new(levels),
        declared: true,
        ..codes.clone()
    };
    Some(factor.with_levels(&kept))
}
