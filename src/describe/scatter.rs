//! Clouds of points, cut down to what a figure can show.

use rayon::prelude::*;

use crate::numeric::distributions::normal_quantile;
use crate::results::Span;
use crate::results::plots::Scatter;

/// A scatter of more points keeps this many at random, and one in every cell of a lattice.
const PLAIN_POINTS: usize = 600;

const LATTICE: [usize; 2] = [40, 25];

const TREND_BINS: usize = 20;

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
