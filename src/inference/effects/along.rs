//! An effect across the range of a numeric variable: its curves, and the Johnson-Neyman regions.

use super::cells::Cells;
use crate::Result;
use crate::estimand::axis::{Value, along};
use crate::results::effects::{Effect, EffectKind, Regions};
use crate::results::plots::{Curves, Point};
use crate::results::{Estimate, Span};

const POINTS: usize = 41;
/// A curve averages over this many representative rows.
const ROWS: usize = 200;
const MOST_SERIES: usize = 8;
const MOST_REGIONS: usize = 50;
const BISECTIONS: usize = 30;

/// Follows the effect along the first continuous variable that it is shown by, if there is one.
pub(super) fn add(cells: &Cells<'_>, effect: &mut Effect) -> Result<()> {
    let (question, grid) = (cells.question, cells.question.grid());
    let shown = question.shown();
    let Some((axis, observed)) = shown
        .iter()
        .find_map(|&axis| Some((axis, grid.axes[axis].continuous()?)))
    else {
        return Ok(());
    };
    let others: Vec<usize> = shown.into_iter().filter(|&other| other != axis).collect();
    let strata = question.cells_of(&others);
    let n_series = strata.len() * cells.outputs.len();
    if n_series
        > if question.kind == EffectKind::Slope {
            MOST_REGIONS
        } else {
            MOST_SERIES
        }
    {
        return Ok(());
    }
    // Predictions are costly and smooth, so they get fewer points.
    let xs: Vec<f64> = along(
        observed,
        if question.uses_rows() {
            POINTS / 2 + 1
        } else {
            POINTS
        },
    )
    .collect();
    let mut series = Vec::new();
    for stratum in strata {
        let settings = |x: f64| [&stratum.settings[..], &[(axis, Value::Number(x))]].concat();
        let sample = match question.uses_rows() {
            true => grid.representatives(&cells.fitted.fit, &settings(xs[xs.len() / 2]), ROWS)?,
            false => Default::default(),
        };
        // A formula can be undefined at an end of the range, as a derivative of `sqrt(x)` is at 0.
        let at = |x: f64| -> Vec<Estimate> {
            let quantities = cells.at(&settings(x), &sample).unwrap_or_default();
            (0..cells.outputs.len())
                .map(|k| {
                    quantities
                        .get(k)
                        .map_or_else(Estimate::default, |own| cells.estimate(own))
                })
                .collect()
        };
        let estimates: Vec<_> = xs.iter().map(|&x| at(x)).collect();
        for (k, output) in cells.outputs.iter().enumerate() {
            let given = [stratum.labels.clone(), output.labels()].concat();
            let points = xs
                .iter()
                .zip(&estimates)
                .filter_map(|(&x, own)| Point::at(x, own[k].map(|value| value)));
            series.push((given.join(", "), points.collect()));
            if question.kind == EffectKind::Slope {
                let spans = |clears: fn(&Estimate) -> bool| {
                    let inside: Vec<bool> = estimates.iter().map(|own| clears(&own[k])).collect();
                    spans_where(&xs, &inside, |x| clears(&at(x)[k]))
                };
                effect.regions.push(Regions {
                    moderator: grid.axes[axis].name.clone(),
                    given,
                    observed,
                    positive: spans(|slope| slope.conf_low.is_some_and(|low| low > 0.0)),
                    negative: spans(|slope| slope.conf_high.is_some_and(|high| high < 0.0)),
                });
            }
        }
    }
    let by = match others[..] {
        [only] if cells.outputs.len() == 1 => Some(grid.axes[only].name.clone()),
        [] if n_series > 1 && question.kind != EffectKind::Marginal => {
            Some(cells.fitted.design.response.name.clone())
        }
        _ => None,
    };
    let variable = grid.axes[axis].name.clone();
    effect.curves = (n_series <= MOST_SERIES).then_some(Curves {
        variable,
        by,
        series,
        ..Curves::default()
    });
    Ok(())
}

/// The spans in which a condition holds, given whether it does at each of `xs`.
fn spans_where(xs: &[f64], inside: &[bool], holds: impl Fn(f64) -> bool) -> Vec<Span> {
    let edge = |within: usize, beyond: Option<usize>| {
        let Some(beyond) = beyond.filter(|&beyond| beyond < xs.len()) else {
            return xs[within];
        };
        let halve = |(within, beyond): (f64, f64), _| {
            let middle = 0.5 * (within + beyond);
            if holds(middle) {
                (middle, beyond)
            } else {
                (within, middle)
            }
        };
        (0..BISECTIONS).fold((xs[within], xs[beyond]), halve).0
    };
    let (mut spans, mut first) = (Vec::new(), 0);
    for run in inside.chunk_by(|a, b| a == b) {
        let last = first + run.len() - 1;
        if run[0] {
            spans.push(Span {
                low: edge(first, first.checked_sub(1)),
                high: edge(last, Some(last + 1)),
            });
        }
        first = last + 1;
    }
    spans
}
