//! Checks whether each model can be believed, and finds what would mend it.

use crate::Result;
use crate::build::{Analysis, Plan, Planned};
use crate::diagnose::{advise, diagnose};
use crate::fit::Executor;
use crate::numeric::parallel;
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
    let found = parallel::map(&mut results.models, |(id, model)| {
        Some(diagnose(
            fitted.get(id)?,
            model,
            &results.findings,
            keys,
            &options,
            executor,
        ))
    });
    results
        .findings
        .extend(found.into_iter().flatten().flatten());

    let seed = analysis.plan.seed;
    let advised = parallel::map(fitted.iter(), |(id, fitted)| {
        let own = results
            .findings
            .iter()
            .filter(|each| each.is_about("models", id));
        let mut own: Vec<Finding> = own.cloned().collect();
        let plan = |changed: &Model| {
            let planned = Planned::new(changed, &fitted.table, fitted.design.rows.clone(), seed)?;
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
    for (id, advised) in advised {
        let own = results
            .findings
            .iter_mut()
            .filter(|each| each.is_about("models", id));
        own.zip(advised)
            .for_each(|(finding, advised)| *finding = advised);
    }
    Ok(())
}
