//! The data for a model's figures: residuals, fitted lines by group, and category probabilities.

use rayon::prelude::*;

use super::algebra::spaced;
use super::axis::{Value, along};
use super::grid::Grid;
use super::nesting::{Nesting, is_constant_within, terms_of};
use super::{Estimator, Fitted, response};
use crate::design::Matrices;
use crate::fit::Groups;
use crate::numeric::distributions::normal_quantile;
use crate::results::plots::{Curves, GroupLines, Point, Scatter};
use crate::results::{Model, Span};
use crate::spec::FamilyName;

/// A scatter of more points keeps this many at random, and one in every cell of a lattice.
const PLAIN_POINTS: usize = 600;
const LATTICE: [usize; 2] = [40, 25];
const TREND_BINS: usize = 20;
const MOST_LINES: usize = 40;
const POINTS_ON_A_LINE: usize = 21;
const MOST_TICKS: usize = 12;

/// A figure that cannot be drawn is left out: it is no reason to refuse a model.
pub(super) fn add(
    fitted: &Fitted,
    nesting: &Nesting,
    estimator: &Estimator<'_>,
    model: &mut Model,
) {
    let (fit, matrices) = (&fitted.fit, &fitted.design.matrices);
    let family = matrices.family;
    if family.name == FamilyName::Gaussian {
        let predicted = fit.predictors(matrices, Groups::Own);
        let residual =
            |row: usize| (matrices.outcome[row] - predicted[row]) * matrices.size(row).sqrt();
        let points: Vec<_> = (0..matrices.n_rows())
            .map(|row| (predicted[row], residual(row)))
            .collect();
        model.plots.residuals = scatter(points);
        // Group effects take up some of the residuals, whose own spread is therefore the unit.
        let counted = |row| (residual(row), matrices.frequency(row));
        let squares: f64 = (0..matrices.n_rows())
            .map(counted)
            .map(|(value, count)| count * value * value)
            .sum();
        let unit = (squares / matrices.n_obs()).sqrt();
        model.plots.quantiles = normal_quantiles(
            (0..matrices.n_rows())
                .map(counted)
                .map(|(value, count)| (value / unit, count)),
        );
    }
    let has_lines = !nesting.order.is_empty() && family.name != FamilyName::Hazard;
    let grid = (has_lines || family.n_categories > 0)
        .then(|| Grid::new(&fitted.spec, &fitted.design).ok());
    match grid.flatten() {
        Some(grid) if family.n_categories > 0 => {
            model.plots.categories = categories(fitted, nesting, estimator, &grid)
        }
        Some(grid) => model.plots.group_lines = group_lines(fitted, nesting, &grid),
        None => {}
    }
}

/// Thins points where they crowd, keeps those that stand apart, and finds their trend.
pub fn scatter(points: Vec<(f64, f64)>) -> Scatter {
    let mut sorted = points;
    sorted.retain(|(x, y)| x.is_finite() && y.is_finite());
    sorted.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.total_cmp(&b.1)));
    let mean = |bin: &[(f64, f64)]| {
        let count = bin.len() as f64;
        bin.iter().fold((0.0, 0.0), |(x, y), point| {
            (x + point.0 / count, y + point.1 / count)
        })
    };
    // Tied values of x are in the order of y, so a bin must not end among them.
    let (mut trend, mut rest) = (Vec::new(), &sorted[..]);
    let least = (sorted.len() / TREND_BINS).max(15);
    while rest.len() >= least {
        let end = if rest.len() < 2 * least {
            rest.len()
        } else {
            rest.partition_point(|point| point.0 <= rest[least - 1].0)
        };
        trend.push(mean(&rest[..end]));
        rest = &rest[end..];
    }
    trend.truncate(if trend.len() < 3 { 0 } else { trend.len() });
    Scatter {
        total: sorted.len(),
        trend,
        points: thin(sorted),
    }
}

fn thin(mut points: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    if points.len() <= 2 * PLAIN_POINTS {
        return points;
    }
    let span = |of: fn(&(f64, f64)) -> f64| {
        let values = points.iter().map(of);
        Span {
            low: values.clone().fold(f64::INFINITY, f64::min),
            high: values.fold(f64::NEG_INFINITY, f64::max),
        }
    };
    let spans = [span(|point| point.0), span(|point| point.1)];
    let (stride, mut position) = (points.len() / PLAIN_POINTS, 0);
    // The lowest value of each axis has a place of its own before the cells, as the highest has after.
    let mut taken = [[false; LATTICE[1] + 2]; LATTICE[0] + 2];
    points.retain(|&(x, y)| {
        let values = [x, y];
        let [across, up] = [0, 1].map(|k| {
            let Span { low, high } = spans[k];
            let cell = (LATTICE[k] as f64 * ((values[k] - low) / (high - low))) as usize;
            cell.min(LATTICE[k] - 1) + usize::from(values[k] > low) + usize::from(values[k] == high)
        });
        position += 1;
        !std::mem::replace(&mut taken[across][up], true) || position % stride == 0
    });
    points
}

/// Values, each with its count, against the quantiles of a standard normal. The tails are kept whole.
pub fn normal_quantiles(counted: impl Iterator<Item = (f64, f64)>) -> Scatter {
    const TAIL: usize = 100;
    let mut sorted: Vec<_> = counted.collect();
    sorted.retain(|(value, _)| value.is_finite());
    sorted.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (total, whole) = (
        sorted.len(),
        sorted.iter().map(|(_, count)| count).sum::<f64>(),
    );
    let mut points: Vec<(f64, f64)> = Vec::new();
    let (mut below, mut next) = (0.0, 0.0);
    for (rank, (value, count)) in sorted.into_iter().enumerate() {
        let share = (below + 0.5 * count) / whole;
        below += count;
        if total <= PLAIN_POINTS || rank.min(total - 1 - rank) < TAIL || share >= next {
            points.push((normal_quantile(share), value));
            next = share + 0.03 * share.min(1.0 - share);
        }
    }
    Scatter {
        points,
        total,
        trend: Vec::new(),
    }
}

/// Along a predictor whose slope varies, or else the first numeric one that varies within groups.
fn group_lines(fitted: &Fitted, nesting: &Nesting, grid: &Grid<'_>) -> Option<GroupLines> {
    const ROWS_OF_A_GROUP: usize = 20;
    let (design, matrices) = (&fitted.design, &fitted.design.matrices);
    let slopes = |grouping: usize| {
        let terms = terms_of(matrices, grouping).flat_map(|term| &design.random[term].layout.terms);
        terms
            .flat_map(|term| grid.axes_of(&term.variables))
            .map(move |axis| (grouping, axis))
    };
    let others = nesting.as_written().into_iter().flat_map(|grouping| {
        grid.fixed_axes()
            .into_iter()
            .map(move |axis| (grouping, axis))
    });
    let varies = |&(grouping, axis): &(usize, usize)| {
        let axis = &grid.axes[axis];
        axis.numbers.is_some()
            && !is_constant_within(matrices, grouping, |row| axis.numeric(Value::Row(row)))
    };
    let (grouping, axis) = nesting
        .as_written()
        .into_iter()
        .flat_map(slopes)
        .chain(others)
        .filter_map(|(grouping, axis)| Some((grouping, grid.leader(axis)?)))
        .find(varies)?;

    let line = |rows: &[usize], most: usize, groups: Groups| {
        let values = rows
            .iter()
            .map(|&row| grid.axes[axis].numeric(Value::Row(row)));
        let span = Span {
            low: values.clone().fold(f64::INFINITY, f64::min),
            high: values.fold(f64::NEG_INFINITY, f64::max),
        };
        let (xs, rows): (Vec<f64>, _) =
            (along(span, POINTS_ON_A_LINE).collect(), spaced(rows, most));
        let at = |own: usize, position: usize| {
            (own == axis).then(|| Value::Number(xs[position / rows.len()]))
        };
        let coded: Matrices = grid.code(&rows.repeat(xs.len()), at).ok()?;
        let (predictors, family) = (
            fitted.fit.predictors(&coded, groups),
            matrices.family.build(),
        );
        let point = |(k, &x): (usize, &f64)| {
            let mut mean = [0.0];
            family.mean(
                predictors
                    .columns(k * rows.len(), rows.len())
                    .column_mean()
                    .as_slice(),
                &fitted.fit.parameters,
                &mut mean,
            );
            (x, mean[0])
        };
        Some(xs.iter().enumerate().map(point).collect::<Vec<_>>()).filter(|_| span.high > span.low)
    };
    let sizes = &nesting.sizes[grouping];
    let mut order: Vec<usize> = (0..sizes.len())
        .filter(|&group| sizes[group] > 0.0)
        .collect();
    let effects = &fitted.fit.random[terms_of(matrices, grouping).next()?].effects;
    order.sort_by(|&a, &b| effects[(0, a)].total_cmp(&effects[(0, b)]));
    let shown = spaced(&order, MOST_LINES);
    let mut members = vec![None; sizes.len()];
    shown
        .iter()
        .for_each(|&group| members[group] = Some(Vec::new()));
    for (row, &code) in matrices.groupings[grouping].codes.iter().enumerate() {
        members[code as usize]
            .iter_mut()
            .for_each(|rows| rows.push(row));
    }
    let named = |group: usize| {
        Some((
            design.groups[grouping].levels[group].clone(),
            line(members[group].as_ref()?, ROWS_OF_A_GROUP, Groups::Own)?,
        ))
    };
    Some(GroupLines {
        grouping: matrices.groupings[grouping].name.clone(),
        variable: grid.axes[axis].name.clone(),
        groups: shown.into_iter().filter_map(named).collect(),
        typical: line(&grid.everyone().rows, 25 * ROWS_OF_A_GROUP, Groups::Typical)?,
        total: order.len(),
    })
}

/// Along the first continuous predictor, or else across the levels of the first of all.
fn categories(
    fitted: &Fitted,
    nesting: &Nesting,
    estimator: &Estimator<'_>,
    grid: &Grid<'_>,
) -> Option<Curves> {
    const ROWS: usize = 100;
    let smoothed = grid.lineage(&grid.axes_of(&grid.smooths()));
    let candidates = || {
        grid.fixed_axes()
            .into_iter()
            .filter_map(|axis| grid.leader(axis))
            .filter(|axis| !smoothed.contains(axis))
    };
    let continuous = candidates().find(|&axis| grid.axes[axis].continuous().is_some());
    let index = continuous
        .or_else(|| candidates().find(|&axis| grid.axes[axis].levels.len() <= MOST_TICKS))?;
    let axis = &grid.axes[index];
    let places: Vec<(f64, Value)> = match axis.continuous() {
        Some(span) => along(span, POINTS_ON_A_LINE)
            .map(|x| (x, Value::Number(x)))
            .collect(),
        None => axis
            .levels
            .iter()
            .enumerate()
            .map(|(k, level)| (k as f64, level.value))
            .collect(),
    };
    let sample = grid
        .representatives(&fitted.fit, &[(index, places.first()?.1)], ROWS)
        .ok()?;
    let mut series: Vec<_> = fitted
        .design
        .response
        .categories
        .iter()
        .map(|name| (name.clone(), Vec::new()))
        .collect();
    for (x, value) in places {
        let rows = grid.set(&sample, &[(index, value)]).ok()?;
        for ((_, points), prediction) in series.iter_mut().zip(response::predictions(
            estimator,
            &fitted.fit,
            &rows,
            None,
            false,
        )) {
            points.extend(Point::at(
                x,
                response::estimate(estimator, fitted.spec.link, &prediction).map(|value| value),
            ));
        }
    }
    let group = if nesting.order.is_empty() {
        ""
    } else {
        ", for a typical group"
    };
    Some(Curves {
        variable: axis.name.clone(),
        ticks: axis
            .levels
            .iter()
            .map(|level| level.label.clone())
            .collect(),
        by: Some(fitted.design.response.name.clone()),
        series,
        held: format!(
            "The probabilities are averaged over the observed values of any other predictors{group}."
        ),
    })
}
