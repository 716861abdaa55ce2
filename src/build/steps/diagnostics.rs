//! Checks whether each model can be believed.

use rayon::prelude::*;

use crate::Result;
use crate::build::{Analysis, Plan};
use crate::diagnose::diagnose;
use crate::fit::Executor;

/// Every check applies to any model, or stands aside.
pub(super) fn check(_plan: &Plan) -> Result<()> {
    Ok(())
}

/// Adds to the results of each model in `fitted`, which in a shard holds only some models.
pub(in crate::build) fn run(analysis: &mut Analysis, executor: &Executor) -> Result<()> {
    let (keys, options) = (&analysis.plan.spec.diagnostics, analysis.options());
    let (fitted, results) = (&analysis.fitted, &mut analysis.results);
    let models: Vec<_> = results.models.iter_mut().collect();
    let found: Vec<_> = models
        .into_par_iter()
        .filter_map(|(id, model)| {
            Some(diagnose(
                fitted.get(id)?,
                model,
                &results.findings,
                keys,
                &options,
                executor,
            ))
        })
        .collect();
    results.findings.extend(found.into_iter().flatten());
    Ok(())
}
