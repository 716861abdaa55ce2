//! Checks whether each model can be believed, and finds what would mend it.

use rayon::prelude::*;

use crate::Result;
use crate::build::{Analysis, Plan, Planned};
use crate::diagnose::{advise, diagnose};
use crate::fit::Executor;
use crate::results::Finding;
use crate::spec::Model;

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

    let seed = analysis.plan.seed;
    let advised = Vec::from_iter(fitted.iter())
        .into_par_iter()
        .map(|(id, fitted)| {
            let own = results
                .findings
                .iter()
                .filter(|each| each.is_about("models", id));
            let mut own: Vec<Finding> = own.cloned().collect();
            let plan = |changed: &Model| {
                let planned =
                    Planned::new(changed, &fitted.table, fitted.design.rows.clone(), seed)?;
                Ok((planned.design, planned.request))
            };
            advise(
                fitted,
                &results.models[id],
                &mut own,
                &plan,
                keys,
                &options,
                executor,
            );
            (id, own)
        });
    for (id, advised) in advised.collect::<Vec<_>>() {
        let own = results
            .findings
            .iter_mut()
            .filter(|each| each.is_about("models", id));
        own.zip(advised)
            .for_each(|(finding, advised)| *finding = advised);
    }
    Ok(())
}
