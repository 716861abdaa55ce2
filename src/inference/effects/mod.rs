//! Answers the spec's `effects`: means, slopes, predictions and their contrasts.
//!
//! 1. `question` reads an effect's keys against the model's predictors, and lists its cells.
//! 2. `cells` gives each cell's quantities, on the link scale or the outcome's.
//! 3. `contrasts` compares them, and `along` follows them across a numeric variable.
//! 4. `layout` arranges the figure, and `observed` finds the data behind it.

mod along;
mod cells;
mod contrasts;
mod layout;
mod multiplicity;
mod observed;
mod question;
mod scales;
mod standardised;

use super::bootstrap::{DEFAULT_REPLICATES, replicates};
use super::{Fitted, Options};
use crate::design::{Design, Nesting, Structure};
use crate::fit::Executor;
use crate::results::IntervalMethod;
use crate::results::effects::{Effect, EffectKind, Row};
use crate::spec::{self, EffectIntervals};
use crate::uncertainty::smooths::joint_factor;
use crate::{Error, Result};
use cells::Cells;
use layout::Layout;
use question::Question;
use standardised::Standardised;

/// Refuses an effect that this model cannot have, and fits nothing.
pub fn check(effect: &spec::Effect, model: &spec::Model, design: &Design) -> Result<()> {
    if !model.method.has_coefficients() {
        return Err(
            Error::new("a tree has no standard errors to give its effects")
                .help("name another model")
                .about("model"),
        );
    }
    if effect.intervals == Some(EffectIntervals::Bootstrap)
        && (model.method.is_posterior() || model.overdispersion)
    {
        let error =
            Error::new("the bootstrap does not apply to a posterior, or to quasi-likelihood");
        return Err(error.help("remove `intervals`").about("intervals"));
    }
    let question = Question::new(effect, model, design)?;
    question.try_values()?;
    Layout::new(&effect.figure, &question).map_err(|error| error.about("figure"))?;
    contrasts::plan(effect, &question).map(|_| ())
}

/// An effect's estimates and contrasts, with the standard errors and tests of its model's own table.
pub fn estimate(
    effect: &spec::Effect,
    fitted: &Fitted,
    options: &Options,
    executor: &Executor,
) -> Result<Effect> {
    check(effect, &fitted.spec, &fitted.design)?;
    let question = Question::new(effect, &fitted.spec, &fitted.design)?;
    let standardised = (question.kind == EffectKind::Standardised)
        .then(|| Standardised::new(fitted, executor))
        .transpose()?;
    let refit = standardised.as_ref().and_then(|it| it.refit.as_ref());
    let fitted = refit.unwrap_or(fitted);
    let nesting = Nesting::of(&fitted.design.matrices);
    let mut estimator = fitted.estimator_given(&nesting, options.confidence)?;
    let mut result = question.describe(fitted, &nesting);
    scales::name(fitted, &question, &mut result);
    result.inference = fitted.methods(&nesting, &estimator);
    result.intervals = Some(if estimator.is_posterior() {
        IntervalMethod::Posterior
    } else {
        IntervalMethod::Wald
    });
    if effect.intervals == Some(EffectIntervals::Bootstrap) {
        let draws = replicates(
            fitted,
            effect.replicates.unwrap_or(DEFAULT_REPLICATES),
            options.seed,
            executor,
        );
        estimator.draws = draws.map_err(|error| error.about("intervals"))?;
        result.inference.resamples = Some(estimator.draws.ncols());
        result.intervals = Some(IntervalMethod::Bootstrap);
    } else if let Some(joint) = joint_factor(&fitted.request, &fitted.fit) {
        let terms = fitted.design.random.iter().zip(&fitted.fit.random);
        let smooths = terms.filter(|(term, _)| term.structure == Structure::Shared);
        let effects = smooths
            .flat_map(|(_, estimates)| &estimates.effects)
            .copied()
            .collect();
        estimator.add_smooths(effects, &joint.rows_range(fitted.fit.states.len()..).into());
    }
    if let Some(standardised) = &standardised {
        result.refitted = refit.is_some();
        result.estimates =
            standardised.coefficients(fitted, &estimator, result.ratio_scale.is_some());
        return Ok(result);
    }

    let cells = Cells::new(&question, fitted, &estimator);
    let everyone = question.grid().everyone();
    let places = question.cells();
    let quantities = places
        .iter()
        .map(|cell| cells.at(&cell.settings, &everyone))
        .collect::<Result<Vec<_>>>()?;
    let plan = contrasts::plan(effect, &question)?;
    let n_compared = question.n_compared();
    for (k, output) in cells.outputs.iter().enumerate() {
        for (cell, own) in places.iter().zip(&quantities) {
            if cells.is_impossible(&cell.settings) {
                continue;
            }
            let value = cells.estimate(&own[k]);
            let whole = match (question.kind, fitted.design.other_parts.is_empty()) {
                (EffectKind::Means, false) => cells.through_all_parts(&cell.settings)?,
                _ => value,
            };
            let row = Row {
                value,
                transformed: scales::transformed(&result, fitted, &whole, false),
                levels: cell.labels.iter().cloned().map(Some).collect(),
                ..output.row.clone()
            };
            insert(
                &mut result.estimates,
                output.key(&cell.labels.join(", "), &question),
                row,
            );
        }
        for (family, own) in places.chunks(n_compared).zip(quantities.chunks(n_compared)) {
            let own: Vec<_> = own.iter().map(|outputs| &outputs[k]).collect();
            for (key, mut row) in plan.rows(&cells, family, &own, &output.row) {
                row.transformed = scales::transformed(&result, fitted, &row.value, true);
                insert(&mut result.contrasts, output.key(&key, &question), row);
            }
        }
    }
    result.adjustment = plan.adjustment.filter(|_| !estimator.is_posterior());
    result.regions = along::regions(&cells);
    if let Some(layout) = Layout::new(&effect.figure, &question)? {
        result.plot = Some(along::plot(&cells, &result, &effect.figure, &layout)?);
    }
    Ok(result)
}

/// Levels that hold commas can spell the same key, and no row may replace another.
fn insert(rows: &mut indexmap::IndexMap<String, Row>, mut key: String, row: Row) {
    while rows.contains_key(&key) {
        key.push('′');
    }
    rows.insert(key, row);
}
