//! How much each group moves the coefficients: approximated for all, and refitted for the worst.

mod assessment;
mod metric;
mod one_step;
mod refits;

pub(super) use metric::Metric;

use self::one_step::OneStep;
use self::refits::{Refit, WithoutGroups};
use super::ModelUnderCheck;
use super::checklist::Checklist;
use super::projection::Columns;
use crate::describe::scatter;
use crate::fit::{Executor, State};
use crate::inference::Options;
use crate::results::diagnostics::{Influence, LeftOut};
use crate::results::{Model, finite};
use crate::spec::CheckName;
use assessment::Assessor;

const FEWEST_REFITS: usize = 10;
/// More groups are refitted while their refits hold no more rows than this in all: by default, and
/// where every group's influence is asked for.
const CHEAP_ROWS: usize = 5_000;
const CHEAP_ROWS_IF_ASKED: usize = 500_000;
const SHOWN: usize = 5;

pub(super) fn check(
    subject: &ModelUnderCheck<'_>,
    columns: &Columns,
    model: &mut Model,
    options: &Options,
    executor: &Executor,
    checklist: &mut Checklist<'_>,
) {
    if !checklist.wants(CheckName::Influence) {
        return;
    }
    let (fitted, design) = (subject.fitted, &subject.fitted.design);
    let metric = Metric::of(&fitted.fit);
    let names = design.names_by_equation(&design.fixed);
    let mut assessor = Assessor::new(subject, model, &names, options.confidence);
    let cheap_rows = if fitted.spec.group_effects {
        CHEAP_ROWS_IF_ASKED
    } else {
        CHEAP_ROWS
    };
    let n_refits = checklist
        .keys
        .refits
        .unwrap_or(FEWEST_REFITS.max(cheap_rows / design.matrices.n_rows()));

    for index in subject.nesting.as_written() {
        let (name, levels) = (&design.groups[index].name, &design.groups[index].levels);
        let step = OneStep::new(subject, columns, index);
        let mut distances = step.distances();
        let mut ranked: Vec<usize> = (0..levels.len())
            .filter(|&group| subject.nesting.sizes[index][group] > 0.0)
            .collect();
        let rank = |groups: &mut Vec<usize>, distances: &[f64]| {
            groups.sort_by(|&a, &b| distances[b].total_cmp(&distances[a]))
        };
        rank(&mut ranked, &distances);

        let mut refits: Vec<(usize, Refit)> = Vec::new();
        if let Some(metric) = &metric {
            let job = WithoutGroups {
                request: fitted.request.refit(&fitted.fit, design.matrices.clone()),
                grouping: index,
                groups: ranked.iter().copied().take(n_refits).collect(),
            };
            for (&group, refit) in job
                .groups
                .iter()
                .zip(executor.run(&job).unwrap_or_default())
            {
                // A coefficient that rests on one group has no estimate without it, and no distance.
                let keeps_all =
                    |refit: &Refit| metric.estimated().all(|k| refit.states[k] == State::Finite);
                if let Some(refit) = refit.filter(keeps_all) {
                    distances[group] = metric.squared_distance(&refit.coefficients)
                        / metric.estimated().len() as f64;
                    refits.push((group, refit));
                }
            }
            rank(&mut ranked, &distances);
            assessor.weigh(index, &step, &refits);
        }
        assessor.note_largest(name, distances[ranked[0]]);

        let left_out = |group: usize| {
            let refit = refits
                .iter()
                .find(|(own, _)| *own == group)
                .zip(metric.as_ref());
            let shift = |(k, name): (usize, &String)| {
                let shift = match refit {
                    _ if fitted.fit.states[k] != State::Finite => return None,
                    Some(((_, refit), metric)) => {
                        (refit.coefficients[k] - fitted.fit.coefficients[k]) / metric.std_error(k)
                    }
                    None => step.shift(k, group),
                };
                Some((name.clone(), finite(shift)?))
            };
            LeftOut {
                level: levels[group].clone(),
                distance: distances[group],
                shifts: names.iter().enumerate().filter_map(shift).collect(),
                reversals: assessor.reversals(index, group),
            }
        };
        let shown = ranked
            .iter()
            .enumerate()
            .filter(|&(rank, &group)| rank < SHOWN || assessor.is_cited(index, group));
        let points: Vec<(f64, f64)> = ranked
            .iter()
            .zip(1..)
            .map(|(&group, rank)| (f64::from(rank), distances[group]))
            .collect();
        checklist.results.details.influence.push(Influence {
            grouping: name.clone(),
            distances: scatter(points),
            n_refitted: refits.len(),
            groups: shown.map(|(_, &group)| left_out(group)).collect(),
        });

        if fitted.spec.group_effects
            && let Some(entry) = model.random.get_mut(name)
        {
            ranked.sort_unstable();
            let distance =
                |&group: &usize| Some((levels[group].clone(), finite(distances[group])?));
            entry.cooks_distance = ranked.iter().filter_map(distance).collect();
            let changes = |(group, refit): &(usize, Refit)| {
                let change = |(k, name): (usize, &String)| {
                    (
                        name.clone(),
                        refit.coefficients[k] - fitted.fit.coefficients[k],
                    )
                };
                let estimated = names
                    .iter()
                    .enumerate()
                    .filter(|(k, _)| fitted.fit.states[*k] == State::Finite);
                (levels[*group].clone(), estimated.map(change).collect())
            };
            refits.sort_by_key(|(group, _)| *group);
            checklist
                .results
                .changes
                .insert(name.clone(), refits.iter().map(changes).collect());
        }
    }
    assessor.conclude(checklist);
}
