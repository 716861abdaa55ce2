//! Draws the marks of a panel inside its frame.

use plotters::style::text_anchor::HPos;
use plotters::style::{Color, WHITE};

use super::axes::Frame;
use super::canvas::{Canvas, Point};
use super::font::{LINE_HEIGHT, text_width};
use super::ink::Ink;
use super::scale::spacing;
use super::{AxisKind, Interval, Mark, Panel, Shape};

/// Draws one mark.
pub(super) struct Pen<'a, 'c> {
    pub(super) canvas: &'a Canvas<'c>,
    pub(super) frame: &'a Frame<'a>,
    pub(super) panel: &'a Panel,
    pub(super) mark: &'a Mark,
    pub(super) ink: Ink,
    /// Its place among the marks that stand side by side in a category.
    pub(super) place: usize,
    /// The share of its dots or intervals that there is room for.
    pub(super) kept: f64,
}

impl Mark {
    pub(super) fn takes_a_place(&self) -> bool {
        matches!(self.shape, Shape::Intervals(_) | Shape::Bars(_))
    }

    /// How many dots it counts as, of the kinds that can be thinned.
    pub(super) fn weight(&self) -> usize {
        match &self.shape {
            Shape::Points(points) => points.len(),
            Shape::Intervals(intervals) => 3 * intervals.len(),
            _ => 0,
        }
    }
}

impl Panel {
    /// How many marks share each category.
    pub(super) fn side_by_side(&self) -> usize {
        match (&self.x.kind, &self.y.kind) {
            (AxisKind::Categories(_), _) | (_, AxisKind::Categories(_)) => self
                .marks
                .iter()
                .filter(|m| m.takes_a_place())
                .count()
                .max(1),
            _ => 1,
        }
    }
}

impl Pen<'_, '_> {
    pub(super) fn draw(&self) {
        let ((x0, x1), (y0, y1)) = (self.frame.x.ends(), self.frame.y.ends());
        match &self.mark.shape {
            Shape::Points(points) => self.points(points),
            Shape::Line(points) => self.line(points),
            Shape::Band(points) => self.band(points),
            Shape::Intervals(intervals) => self.intervals(intervals),
            Shape::Bars(bars) => self.bars(bars),
            Shape::Labels(labels) => labels
                .iter()
                .for_each(|(x, y, text)| self.label((*x, *y), text)),
            Shape::Horizontal(y) => self.line(&[(x0, *y), (x1, *y)]),
            Shape::Vertical(x) => self.line(&[(*x, y0), (*x, y1)]),
            Shape::Diagonal => self.line(&[(x0, x0), (x1, x1)]),
            Shape::Extent(_) => {}
        }
    }

    fn points(&self, points: &[Point]) {
        let shift = if self.mark.beside {
            self.interval_shift()
        } else {
            0.0
        };
        let pixels = points
            .iter()
            .map(|&(x, y)| self.frame.pixel((x + shift, y)));
        let pixels: Vec<Point> = pixels.filter(|&pixel| self.is_inside(pixel)).collect();
        let pixels = thinned(&pixels, self.kept, |pixel| *pixel);
        let (radius, opacity) = match pixels.len() {
            _ if self.mark.faint => (2.0, 0.3),
            0..=40 => (3.25, 0.9),
            41..=300 => (2.5, 0.6),
            _ => (2.0, 0.4),
        };
        for pixel in pixels {
            self.canvas
                .symbol(self.ink.symbol, pixel, radius, self.ink.colour.mix(opacity));
        }
    }

    fn line(&self, points: &[Point]) {
        let (width, opacity) = match self.mark.shape {
            _ if self.mark.faint => (1.0, 0.35),
            Shape::Line(_) => (2.0, 1.0),
            Shape::Intervals(_) => (1.25, 1.0),
            _ => (1.0, 1.0),
        };
        let pixels: Vec<Point> = points.iter().map(|&p| self.frame.pixel(p)).collect();
        let mut runs: Vec<Vec<Point>> = Vec::new();
        for pair in pixels.windows(2) {
            match (self.clipped(pair[0], pair[1]), runs.last_mut()) {
                (Some([from, to]), Some(run)) if run.last() == Some(&from) => run.push(to),
                (Some(segment), _) => runs.push(segment.into()),
                (None, _) => {}
            }
        }
        for run in runs {
            let colour = self.ink.colour.mix(opacity);
            self.canvas
                .line(&simplified(&run), colour, width, self.ink.dashes);
        }
    }

    fn band(&self, points: &[(f64, f64, f64)]) {
        let lows = points.iter().map(|&(x, low, _)| (x, low));
        let highs = points.iter().rev().map(|&(x, _, high)| (x, high));
        let corners: Vec<Point> = lows
            .chain(highs)
            .filter_map(|p| self.pulled_in(p))
            .collect();
        let opacity = if self.mark.faint { 0.08 } else { 0.18 };
        self.canvas.area(&corners, self.ink.colour.mix(opacity));
    }

    fn intervals(&self, intervals: &[Interval]) {
        let intervals = thinned(intervals, self.kept, |i| (i.at, i.estimate));
        let crowded = intervals.len() > 40 || self.mark.faint;
        let (width, opacity, radius) = if crowded {
            (1.0, 0.4, 1.5)
        } else {
            (1.75, 1.0, 3.25)
        };
        let shift = self.interval_shift();
        if self.mark.joined {
            let estimates = intervals
                .iter()
                .map(|i| self.along(i.at + shift, i.estimate));
            self.line(&estimates.collect::<Vec<_>>());
        }
        for i in &intervals {
            let at = |value: f64| self.along(i.at + shift, value);
            let [low, high] = [i.low, i.high].map(|end| self.frame.pixel(at(end)));
            let (Some(from), Some(to)) = (self.pulled_in(at(i.low)), self.pulled_in(at(i.high)))
            else {
                continue;
            };
            // A fixed range can leave out the interval's place, as well as its ends.
            if !self.panel.is_sideways() && (from.0 - low.0).abs() > 0.5 {
                continue;
            }
            self.canvas
                .line(&[from, to], self.ink.colour.mix(opacity), width, None);
            for (shown, end) in [(from, low), (to, high)] {
                if !self.is_inside(end) {
                    self.arrowhead(shown, end);
                }
            }
        }
        for i in &intervals {
            let centre = self.frame.pixel(self.along(i.at + shift, i.estimate));
            if self.is_inside(centre) {
                self.canvas
                    .symbol(self.ink.symbol, centre, radius, self.ink.colour.mix(1.0));
            }
        }
    }

    /// Says that an interval goes on past the edge of the plot, towards `beyond`.
    fn arrowhead(&self, (x, y): Point, beyond: Point) {
        let (dx, dy) = match self.panel.is_sideways() {
            true => ((beyond.0 - x).signum(), 0.0),
            false => (0.0, (beyond.1 - y).signum()),
        };
        let barb = |side: f64| (x - 5.0 * dx + side * dy, y - 5.0 * dy + side * dx);
        let tip = (x + 2.0 * dx, y + 2.0 * dy);
        self.canvas
            .area(&[tip, barb(3.5), barb(-3.5)], self.ink.colour.mix(1.0));
    }

    fn bars(&self, bars: &[Point]) {
        let half = 0.4 * spacing(bars) / self.panel.side_by_side() as f64;
        let colour = self
            .ink
            .colour
            .mix(if self.mark.faint { 0.35 } else { 0.85 });
        for &(at, value) in bars {
            let at = at + self.shift(0.8);
            let foot = self.pulled_in(self.along(at - half, 0.0));
            if let (Some(foot), Some(tip)) = (foot, self.pulled_in(self.along(at + half, value))) {
                self.canvas.block(foot, tip, colour);
            }
        }
    }

    fn label(&self, point: Point, text: &str) {
        let Some((x, y)) = self.pulled_in(point) else {
            return;
        };
        let half_width = text.lines().map(text_width).fold(0.0, f64::max) / 2.0;
        let half_height = text.lines().count() as f64 * LINE_HEIGHT / 2.0;
        let x = x.min(self.frame.right + 14.0 - half_width).max(half_width);
        let y = y.min(self.frame.height - half_height).max(half_height);
        let corner = |sign: f64| (x + sign * half_width, y + sign * half_height);
        self.canvas
            .block(corner(-1.0), corner(1.0), WHITE.mix(0.85));
        for (line, number) in text.lines().zip(0..) {
            let y = y - half_height + (f64::from(number) + 0.5) * LINE_HEIGHT;
            self.canvas.text(line, (x, y), HPos::Center);
        }
    }

    /// Intervals that lines join stand close together, so that the lines can be compared.
    fn interval_shift(&self) -> f64 {
        let is_joined = self.panel.marks.iter().any(|mark| mark.joined);
        self.shift(match (is_joined, self.panel.is_sideways()) {
            (true, _) => 0.3,
            (_, true) => 0.8,
            _ => 0.6,
        })
    }

    /// Its offset within a category, of which the marks together take this share.
    fn shift(&self, share: f64) -> f64 {
        match self.panel.side_by_side() {
            1 => 0.0,
            marks => share * ((self.place as f64 + 0.5) / marks as f64 - 0.5),
        }
    }

    fn along(&self, at: f64, value: f64) -> Point {
        if self.panel.is_sideways() {
            (value, at)
        } else {
            (at, value)
        }
    }

    fn is_inside(&self, (x, y): Point) -> bool {
        let Frame {
            left,
            right,
            top,
            bottom,
            ..
        } = *self.frame;
        (left - 0.5..=right + 0.5).contains(&x) && (top - 0.5..=bottom + 0.5).contains(&y)
    }

    /// The point's pixel, or the nearest inside the frame.
    fn pulled_in(&self, point: Point) -> Option<Point> {
        let Frame {
            left,
            right,
            top,
            bottom,
            ..
        } = *self.frame;
        let (x, y) = self.frame.pixel(point);
        (!x.is_nan() && !y.is_nan()).then(|| (x.clamp(left, right), y.clamp(top, bottom)))
    }

    /// The part of a segment that lies inside the frame.
    fn clipped(&self, from: Point, to: Point) -> Option<[Point; 2]> {
        if self.is_inside(from) && self.is_inside(to) {
            return Some([from, to]);
        }
        let Frame {
            left,
            right,
            top,
            bottom,
            ..
        } = *self.frame;
        let (dx, dy) = (to.0 - from.0, to.1 - from.1);
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for (start, change, low, high) in [(from.0, dx, left, right), (from.1, dy, top, bottom)] {
            let (a, b) = ((low - start) / change, (high - start) / change);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        let at = |share: f64| (from.0 + share * dx, from.1 + share * dy);
        (dx.is_finite() && dy.is_finite() && enter < leave).then(|| [at(enter), at(leave)])
    }
}

/// Evenly spaced items, and those at either end of each coordinate.
fn thinned<T: Copy>(items: &[T], share: f64, place: impl Fn(&T) -> Point) -> Vec<T> {
    const NEVER_THINNED: usize = 60;
    const EXTREMES: usize = 8;
    if share >= 1.0 || items.len() <= NEVER_THINNED {
        return items.to_vec();
    }
    let quota = |at: usize| (at as f64 * share) as usize;
    let mut keep: Vec<bool> = (0..items.len())
        .map(|at| quota(at + 1) > quota(at))
        .collect();
    let mut order: Vec<usize> = (0..items.len()).collect();
    for coordinate in [
        |p: Point| p.0,
        |p: Point| p.1,
        |p: Point| -p.0,
        |p: Point| -p.1,
    ] {
        let key = |at: &usize| coordinate(place(&items[*at]));
        order.select_nth_unstable_by(EXTREMES, |a, b| key(a).total_cmp(&key(b)).then(a.cmp(b)));
        order[..EXTREMES].iter().for_each(|&at| keep[at] = true);
    }
    let kept = items.iter().zip(keep).filter(|(_, keep)| *keep);
    kept.map(|(item, _)| *item).collect()
}

/// Of the points in each column of pixels, only the highest and the lowest.
fn simplified(run: &[Point]) -> Vec<Point> {
    let mut out = Vec::new();
    for column in run.chunk_by(|a, b| a.0.round() == b.0.round()) {
        let by_height = |a: &usize, b: &usize| column[*a].1.total_cmp(&column[*b].1);
        let first = (0..column.len()).min_by(by_height).unwrap_or(0);
        let second = (0..column.len()).max_by(by_height).unwrap_or(0);
        out.extend([column[first.min(second)], column[first.max(second)]]);
    }
    out
}
