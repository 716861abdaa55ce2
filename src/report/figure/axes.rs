//! Lays out a panel, and draws its title, grid, ticks and labels.

use plotters::style::text_anchor::HPos;
use plotters::style::{Color, RGBColor};

use super::canvas::{Canvas, GREY, LINE_HEIGHT, Point, fitted, text_width};
use super::scale::Scale;
use super::{AxisKind, Panel};

const GRID: RGBColor = RGBColor(0xEA, 0xEA, 0xEA);

/// Between an axis and its numbers.
const GAP: f64 = 7.0;

/// The most pixels that a name may take under the axis, when it is turned upright.
const LONGEST_UPRIGHT_NAME: f64 = 110.0;

/// Where a panel's parts lie, in pixels from its top left.
pub(super) struct Frame<'a> {
    pub(super) x: Scale<'a>,
    pub(super) y: Scale<'a>,
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) top: f64,
    pub(super) bottom: f64,
    /// Of the whole panel.
    pub(super) height: f64,
    sideways: bool,
    title: Vec<String>,
    x_label: Vec<String>,
    y_label: Vec<String>,
    x_ticks: Vec<(f64, Vec<String>)>,
    y_ticks: Vec<(f64, Vec<String>)>,
    upright_names: bool,
}

impl<'a> Frame<'a> {
    /// `plot_height` is that of the area between the axes, unless the panel asks for another.
    pub(super) fn new(panel: &'a Panel, width: f64, plot_height: f64) -> Self {
        let (x, y) = panel.scales();
        let lines_high = |lines: &[String]| lines.len() as f64 * LINE_HEIGHT;
        let widest = |ticks: &[(f64, Vec<String>)]| {
            let lines = ticks.iter().flat_map(|(_, lines)| lines);
            lines.map(|line| text_width(line)).fold(0.0, f64::max)
        };
        let wrap = |ticks: Vec<(f64, String)>, room: f64, most: usize| -> Vec<_> {
            let ticks = ticks.into_iter();
            ticks
                .map(|(at, text)| (at, fitted(&text, room, most)))
                .collect()
        };

        let y_ticks = wrap(y.ticks((plot_height / 32.0) as usize + 1), 0.42 * width, 3);
        let plot_height = panel.height.unwrap_or(if panel.is_sideways() {
            let name = y_ticks.iter().map(|(_, lines)| lines_high(lines));
            let side_by_side = 7.0 * panel.side_by_side() as f64;
            let row = name.fold(side_by_side, f64::max) + 8.0;
            (row * y_ticks.len() as f64).max(60.0)
        } else {
            plot_height
        });
        let y_label = fitted(&panel.y.label, plot_height + 30.0, 2);
        let left = 4.0 + lines_high(&y_label) + 4.0 + widest(&y_ticks) + GAP;
        let right = width - 16.0;
        let title = fitted(&panel.title, right - left + 16.0, 2);
        let top = 8.0 + lines_high(&title);

        let (mut x_ticks, mut upright_names) = (Vec::new(), false);
        if let AxisKind::Categories(names) = &panel.x.kind {
            let room = (right - left) / names.len().max(1) as f64;
            let mut words = names.iter().flat_map(|name| name.split_whitespace());
            upright_names = words.any(|word| text_width(word) > room);
            x_ticks = match upright_names {
                true => wrap(x.ticks(0), LONGEST_UPRIGHT_NAME, 1),
                false => wrap(x.ticks(0), room, 3),
            };
            let stride = (LINE_HEIGHT / room).ceil().max(1.0) as usize;
            x_ticks = x_ticks.into_iter().step_by(stride).collect();
        } else {
            for most in (2..=((right - left) / 45.0).max(3.0) as usize + 1).rev() {
                x_ticks = wrap(x.ticks(most), width, 1);
                if (widest(&x_ticks) + 8.0) * x_ticks.len() as f64 <= right - left {
                    break;
                }
            }
        }
        let names_high = match upright_names {
            true => widest(&x_ticks),
            false => x_ticks.iter().map(|t| lines_high(&t.1)).fold(0.0, f64::max),
        };
        let x_label = fitted(&panel.x.label, right - left + 16.0, 2);
        let bottom = top + plot_height;
        Self {
            height: (bottom + GAP + names_high + 4.0 + lines_high(&x_label) + 6.0).ceil(),
            sideways: panel.is_sideways(),
            x,
            y,
            left,
            right,
            top,
            bottom,
            title,
            x_label,
            y_label,
            x_ticks,
            y_ticks,
            upright_names,
        }
    }

    /// The pixel of a point, which may lie outside the frame.
    pub(super) fn pixel(&self, (x, y): Point) -> Point {
        let down = match self.sideways {
            true => self.y.share(y),
            false => 1.0 - self.y.share(y),
        };
        (
            self.left + self.x.share(x) * (self.right - self.left),
            self.top + down * (self.bottom - self.top),
        )
    }

    pub(super) fn draw(&self, canvas: &Canvas) {
        let Self {
            left,
            right,
            top,
            bottom,
            ..
        } = *self;
        let rule =
            |from, to, colour: RGBColor| canvas.line(&[from, to], colour.mix(1.0), 1.0, false);
        let stacked = |lines: &[String], (x, y): Point, anchor| {
            for (line, below) in lines.iter().zip(0..) {
                canvas.text(
                    line,
                    (x, y + (f64::from(below) + 0.5) * LINE_HEIGHT),
                    anchor,
                );
            }
        };
        let high = |lines: &[String]| lines.len() as f64 * LINE_HEIGHT;

        // The rules come first and then the text, since neighbours of one style are written together.
        for (value, _) in &self.y_ticks {
            let (_, y) = self.pixel((0.0, *value));
            rule((left, y), (right, y), GRID);
        }
        for (value, _) in &self.x_ticks {
            let (x, _) = self.pixel((*value, 0.0));
            rule((x, bottom), (x, bottom + 4.0), GREY);
        }
        if self.x.axis.kind != AxisKind::Hidden || self.y.axis.kind != AxisKind::Hidden {
            rule((left, bottom), (right, bottom), GREY);
        }

        for (value, lines) in &self.y_ticks {
            let (_, y) = self.pixel((0.0, *value));
            stacked(lines, (left - GAP, y - high(lines) / 2.0), HPos::Right);
        }
        for (value, lines) in &self.x_ticks {
            let (x, _) = self.pixel((*value, 0.0));
            match lines.first() {
                Some(name) if self.upright_names => {
                    canvas.upright_text(name, (x, bottom + GAP), HPos::Right);
                }
                _ => stacked(lines, (x, bottom + GAP - 1.0), HPos::Center),
            }
        }

        let middle = (left + right) / 2.0;
        let x_label_top = self.height - 6.0 - high(&self.x_label);
        stacked(&self.x_label, (middle, x_label_top), HPos::Center);
        let centre_of_line = |number: i32| (f64::from(number) + 0.5) * LINE_HEIGHT + 2.0;
        for (line, number) in self.title.iter().zip(0..) {
            canvas.title(line, (middle, centre_of_line(number)));
        }
        for (line, number) in self.y_label.iter().zip(0..) {
            let at = (centre_of_line(number), (top + bottom) / 2.0);
            canvas.upright_text(line, at, HPos::Center);
        }
    }
}
