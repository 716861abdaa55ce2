//! What smooths and trees add to a summary.

mod smooths;
mod tree;

use crate::design::Variable;
use crate::inference::Fitted;
use crate::results::Model;
use crate::{Result, results};

pub(crate) fn summarise(fitted: &Fitted, confidence: f64, model: &mut Model) -> Result<()> {
    model.tree = fitted
        .fit
        .tree
        .as_ref()
        .map(|tree| tree::summarise(&fitted.design, tree));
    model.smooths = smooths::summarise(fitted, confidence)?;
    Ok(())
}

/// A variable's operand, as the results name it.
fn described(variable: &Variable) -> results::Variable {
    results::Variable {
        name: variable.operand.to_string(),
        columns: variable
            .operand
            .columns()
            .into_iter()
            .map(String::from)
            .collect(),
        ..results::Variable::default()
    }
}
