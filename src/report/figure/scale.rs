//! The range and the ticks of an axis.

use super::{Axis, AxisKind, Figure, Mark, Panel, Shape};
use crate::report::number;

/// An axis with its ends known, as logarithms if it is logarithmic.
pub(super) struct Scale<'a> {
    pub(super) axis: &'a Axis,
    pub(super) low: f64,
    pub(super) high: f64,
    /// Whether its marks are at whole numbers, such as periods or ranks, and so must its ticks be.
    is_whole: bool,
}

impl Panel {
    /// Whether intervals and bars run along the horizontal axis.
    pub(super) fn is_sideways(&self) -> bool {
        matches!(self.y.kind, AxisKind::Categories(_))
    }

    /// The scales that hold every mark.
    pub(super) fn scales(&self) -> (Scale<'_>, Scale<'_>) {
        let (xs, ys) = self.coordinates();
        (Scale::over(&self.x, &xs), Scale::over(&self.y, &ys))
    }

    /// The values that the marks reach, on each axis.
    fn coordinates(&self) -> (Vec<f64>, Vec<f64>) {
        let (mut xs, mut ys) = (Vec::new(), Vec::new());
        for mark in &self.marks {
            let mut see = |x: f64, y: f64| {
                xs.push(x);
                ys.push(y);
            };
            let mut see_along = |at: f64, value: f64| match self.is_sideways() {
                true => see(value, at),
                false => see(at, value),
            };
            match &mark.shape {
                Shape::Intervals(intervals) => {
                    for i in intervals {
                        [i.estimate, i.low, i.high]
                            .into_iter()
                            .for_each(|v| see_along(i.at, v));
                    }
                }
                Shape::Bars(bars) => {
                    let half = spacing(bars) / 2.0;
                    for &(at, value) in bars {
                        see_along(at - half, 0.0);
                        see_along(at + half, value);
                    }
                }
                Shape::Points(points) | Shape::Line(points) | Shape::Extent(points) => {
                    points.iter().for_each(|&(x, y)| see(x, y));
                }
                Shape::Band(points) => {
                    for &(x, low, high) in points {
                        see(x, low);
                        see(x, high);
                    }
                }
                Shape::Labels(labels) => labels.iter().for_each(|(x, y, _)| see(*x, *y)),
                Shape::Horizontal(y) => see(f64::NAN, *y),
                Shape::Vertical(x) => see(*x, f64::NAN),
                Shape::Diagonal => {}
            }
        }
        (xs, ys)
    }
}

impl Figure {
    /// Gives all its panels the same ranges, so that they can be compared by eye.
    #[must_use]
    pub fn with_common_scales(mut self) -> Self {
        let (xs, ys): (Vec<_>, Vec<_>) = self.panels.iter().map(Panel::coordinates).unzip();
        let [xs, ys] = [xs, ys].map(|values| values.concat());
        let end = |values: &[f64], choose: fn(f64, f64) -> f64| {
            let finite = values.iter().copied().filter(|value| value.is_finite());
            finite.fold(f64::NAN, choose)
        };
        let corners = [f64::min, f64::max].map(|choose| (end(&xs, choose), end(&ys, choose)));
        for panel in &mut self.panels {
            panel.marks.push(Mark::of(Shape::Extent(corners.into())));
        }
        self
    }
}

/// The least distance between bars.
pub(super) fn spacing(bars: &[(f64, f64)]) -> f64 {
    let gaps = bars.windows(2).map(|pair| (pair[1].0 - pair[0].0).abs());
    gaps.filter(|gap| *gap > 0.0)
        .reduce(f64::min)
        .unwrap_or(1.0)
}

impl<'a> Scale<'a> {
    fn over(axis: &'a Axis, values: &[f64]) -> Self {
        let mut scale = Self {
            axis,
            low: -0.5,
            high: 0.5,
            is_whole: values.iter().all(|v| !v.is_finite() || v.fract() == 0.0)
                && axis.range.is_none(),
        };
        if let AxisKind::Categories(names) = &axis.kind {
            scale.high = names.len().max(1) as f64 - 0.5;
            return scale;
        }
        let ends = axis.range.map(|(low, high)| [low, high]);
        let values = ends.as_ref().map_or(values, |ends| ends).iter();
        let values = values
            .map(|&v| scale.transformed(v))
            .filter(|v| v.abs() < 1e300);
        let (low, high) = values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), v| {
            (low.min(v), high.max(v))
        });
        if low <= high {
            let margin = match high - low {
                span if span <= (1e-12 * high.abs()).max(1e-300) => match axis.kind {
                    AxisKind::Log => 0.5,
                    _ => (0.1 * high.abs()).max(0.5),
                },
                _ if ends.is_some() => 0.0,
                span => 0.04 * span,
            };
            (scale.low, scale.high) = (low - margin, high + margin);
        }
        scale
    }

    fn transformed(&self, value: f64) -> f64 {
        match self.axis.kind {
            // Clamped, so that the ends of the axis are numbers too.
            AxisKind::Log if value > 0.0 && value.is_finite() => value.log10().clamp(-200.0, 200.0),
            AxisKind::Log => value.log10(),
            _ => value,
        }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        (self.transformed(value) - self.low) / (self.high - self.low)
    }

    /// The values at its two ends.
    pub(super) fn ends(&self) -> (f64, f64) {
        match self.axis.kind {
            AxisKind::Log => (10_f64.powf(self.low), 10_f64.powf(self.high)),
            _ => (self.low, self.high),
        }
    }

    /// Round values and their labels: at most `most` of them, unless they are categories.
    pub(super) fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let (low, high) = self.ends();
        let mut own = self.axis.ticks.clone();
        own.retain(|(value, _)| (low..=high).contains(value));
        match &self.axis.kind {
            AxisKind::Hidden => Vec::new(),
            _ if own.len() > 1 => own,
            AxisKind::Categories(names) => (0..).map(f64::from).zip(names.clone()).collect(),
            AxisKind::Log if high > 8.0 * low => self.log_ticks(most),
            AxisKind::Linear if self.is_whole => {
                even_ticks(low, high, most.min((high - low + 1.0) as usize).max(2))
            }
            _ => even_ticks(low, high, most),
        }
    }

    fn log_ticks(&self, most: usize) -> Vec<(f64, String)> {
        let within = |multiples: &[f64], stride: usize| -> Vec<f64> {
            let decades = self.low.floor() as i32..=self.high.ceil() as i32;
            decades
                .filter(|decade| decade % stride as i32 == 0)
                .flat_map(|decade| multiples.iter().map(move |m| m * 10_f64.powi(decade)))
                .filter(|&value| (0.0..=1.0).contains(&self.share(value)))
                .collect()
        };
        let stride = ((self.high - self.low) / most as f64).ceil().max(1.0) as usize;
        [&[1.0, 2.0, 5.0][..], &[1.0, 3.0]]
            .into_iter()
            .map(|multiples| within(multiples, 1))
            .find(|values| values.len() <= most)
            .unwrap_or_else(|| within(&[1.0], stride))
            .into_iter()
            .map(|value| (value, number::short(value)))
            .collect()
    }
}

fn even_ticks(low: f64, high: f64, most: usize) -> Vec<(f64, String)> {
    let power = 10_f64.powf(((high - low) / most as f64).log10().floor());
    let multiples =
        |step: f64| (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
    let step = [1.0, 2.0, 5.0, 10.0]
        .into_iter()
        .map(|multiple| multiple * power)
        .find(|&step| multiples(step).nth(most).is_none())
        .unwrap_or(20.0 * power);
    let decimals = number::decimals_for(step, 1);
    let label = |value: f64| match value.abs() {
        0.0 if decimals > 5 => "0".into(),
        0.0 => number::fixed(0.0, decimals),
        size if size < 1e-4 && decimals > 5 || size >= 1e8 => number::scientific(value),
        _ => number::fixed(value, decimals),
    };
    let values = multiples(step)
        .take(most)
        .map(|multiple| multiple as f64 * step);
    values.map(|value| (value, label(value))).collect()
}
