//! Computes means, slopes and predictions, and the variance explained against a baseline.

use crate::build::plan::under_model;
use crate::build::{Analysis, Plan};
use crate::fit::Executor;
use crate::inference::{effects, variance_explained};
use crate::numeric::parallel;
use crate::{Error, Result};

fn under_effect(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.about(name).about("effects")
}

/// The effects of a selection's best model can be checked only once it is known.
pub(super) fn check(plan: &Plan) -> Result<()> {
    for (name, effect) in &plan.spec.effects {
        if let Some(planned) = effect.model.as_ref().and_then(|id| plan.models.get(id)) {
            effects::check(effect, &planned.spec, &planned.design).map_err(under_effect(name))?;
        }
    }
    Ok(())
}

/// Fills `results.effects`, and each model's `variance_explained`.
pub(in crate::build) fn run(analysis: &mut Analysis, executor: &Executor) -> Result<()> {
    let (spec, options) = (&analysis.plan.spec, analysis.options());
    let wanted = spec
        .effects
        .iter()
        .filter_map(|(name, effect)| Some((name, effect, analysis.model(effect.model.as_ref()?)?)));
    let estimated = parallel::map(wanted, |(name, effect, fitted)| {
        Ok((
            name.clone(),
            effects::estimate(effect, fitted, &options, executor).map_err(under_effect(name))?,
        ))
    });
    analysis.results.effects = estimated.into_iter().collect::<Result<_>>()?;

    for (id, model) in &spec.models {
        // A model that inherits its baseline may be that baseline itself.
        let baseline = model
            .baseline
            .as_ref()
            .and_then(|name| analysis.model(name))
            .map(|fitted| fitted.id.clone());
        let models = &mut analysis.results.models;
        if let Some(baseline) =
            baseline.filter(|baseline| baseline != id && models.contains_key(id))
        {
            let explained = variance_explained(&models[id], &baseline, &models[&baseline]);
            models[id].variance_explained =
                Some(explained.map_err(|error| under_model(id)(error.about("baseline")))?);
        }
    }
    Ok(())
}
