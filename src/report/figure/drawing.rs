//! Puts a figure together. Each panel is a picture of its own, so that a phone can stack them.

use plotters::style::text_anchor::HPos;
use plotters::style::{Color, RGBColor};

use super::axes::Frame;
use super::canvas::{GREY, LINE_HEIGHT, PALETTE, Picture, fitted, text_width};
use super::marks::Pen;
use super::{AxisKind, Colour, Figure, Mark, Panel, Shape};
use crate::report::escape;

/// The most dots in a figure, unless the page has less room.
const MOST_DOTS: usize = 2400;

/// A figure, drawn.
#[derive(Debug, Clone)]
pub struct Drawing {
    caption: String,
    legend: Vec<Picture>,
    panels: Vec<Picture>,
    columns: usize,
}

impl Figure {
    /// Draws it.
    pub fn draw(&self) -> Drawing {
        self.draw_within(MOST_DOTS)
    }

    /// Draws it with about this many dots at most.
    pub(in crate::report) fn draw_within(&self, dots: usize) -> Drawing {
        let count = self.panels.len();
        let usual = if count > 6 { 3 } else { 2 };
        let columns = self.columns.unwrap_or(usual).clamp(1, count.max(1));
        let (width, height) = match columns {
            // A diagram needs room for its words. A plot is drawn small, so that a phone shrinks it less.
            1 if self
                .panels
                .iter()
                .any(|panel| panel.x.kind == AxisKind::Hidden) =>
            {
                (560.0, 250.0)
            }
            1 => (480.0, 220.0),
            2 => (350.0, 200.0),
            _ => ((700.0 / columns as f64).floor().max(140.0), 130.0),
        };
        let kept = dots.min(MOST_DOTS) as f64 / self.weight().max(1) as f64;
        let series = self.series();
        let panel = |panel| draw_panel(panel, width, height, &series, kept);
        Drawing {
            caption: self.caption.clone(),
            legend: series
                .iter()
                .map(|mark| legend_entry(mark, &series))
                .collect(),
            panels: self.panels.iter().map(panel).collect(),
            columns,
        }
    }

    /// The dots that it has, before any are thinned out.
    pub(in crate::report) fn weight(&self) -> usize {
        self.marks().map(Mark::weight).sum()
    }

    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.panels.iter().flat_map(|panel| &panel.marks)
    }

    /// For each named series, the mark that stands for it in the legend.
    fn series(&self) -> Vec<&Mark> {
        let mut series: Vec<&Mark> = Vec::new();
        for mark in self.marks().filter(|mark| mark.series.is_some()) {
            match series.iter_mut().find(|seen| seen.series == mark.series) {
                Some(seen) if matches!(seen.shape, Shape::Band(_)) => *seen = mark,
                Some(_) => {}
                None => series.push(mark),
            }
        }
        series
    }
}

fn colour(mark: &Mark, series: &[&Mark]) -> RGBColor {
    let mut coloured = series.iter().filter(|s| s.colour != Colour::Grey);
    let number = match mark.colour {
        Colour::Grey => return GREY,
        Colour::Numbered(number) => number,
        Colour::OfSeries => coloured.position(|s| s.series == mark.series).unwrap_or(0),
    };
    PALETTE[number % PALETTE.len()]
}

fn draw_panel(panel: &Panel, width: f64, height: f64, series: &[&Mark], kept: f64) -> Picture {
    let frame = &Frame::new(panel, width, height);
    Picture::new(width, frame.height, |canvas| {
        frame.draw(canvas);
        let mut place = 0;
        for mark in &panel.marks {
            let colour = colour(mark, series);
            Pen {
                canvas,
                frame,
                panel,
                mark,
                colour,
                place,
                kept,
            }
            .draw();
            place += usize::from(mark.takes_a_place());
        }
    })
}

fn legend_entry(mark: &Mark, series: &[&Mark]) -> Picture {
    let lines = fitted(mark.series.as_deref().unwrap_or(""), 290.0, 3);
    let text = lines
        .iter()
        .map(|line| text_width(line))
        .fold(0.0, f64::max);
    let height = 5.0 + LINE_HEIGHT * lines.len().max(1) as f64;
    let colour = colour(mark, series);
    Picture::new((text + 40.0).ceil(), height, |canvas| {
        let swatch = |opacity| canvas.block((6.0, 4.0), (22.0, 16.0), colour.mix(opacity));
        let width = if mark.faint { 1.0 } else { 2.0 };
        match mark.shape {
            Shape::Points(_) | Shape::Intervals(_) => {
                canvas.dot((16.0, 10.0), 3.5, colour.mix(1.0))
            }
            Shape::Band(_) => swatch(0.25),
            Shape::Bars(_) => swatch(if mark.faint { 0.35 } else { 0.85 }),
            _ => canvas.line(
                &[(5.0, 10.0), (22.0, 10.0)],
                colour.mix(1.0),
                width,
                mark.dashed,
            ),
        }
        for (line, number) in lines.iter().zip(0..) {
            canvas.text(
                line,
                (28.0, 10.0 + f64::from(number) * LINE_HEIGHT),
                HPos::Left,
            );
        }
    })
}

impl Drawing {
    /// A whole SVG file: the legend, and under it the panels in rows.
    pub fn to_svg(&self) -> String {
        let width = self.panels.first().map_or(560.0, |p| p.width) * self.columns as f64;
        let (mut body, mut top) = (String::new(), 0.0);
        for pictures in [&self.legend, &self.panels] {
            let (mut left, mut bottom) = (0.0, top);
            for picture in pictures {
                if left + picture.width > width {
                    (left, top) = (0.0, bottom);
                }
                body += &picture.element(&format!("x=\"{left}\" y=\"{top}\""));
                left += picture.width;
                bottom = f64::max(bottom, top + picture.height);
            }
            top = bottom;
        }
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{top}\" \
             viewBox=\"0 0 {width} {top}\" role=\"img\">\n<desc>{}</desc>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}\n</svg>\n",
            escape::html(&self.caption)
        )
    }

    /// The legend and the panels as HTML, without the caption.
    pub fn to_html(&self) -> String {
        let row = |class: &str, pictures: &[Picture]| {
            let svgs: String = pictures
                .iter()
                .map(|p| p.element("role=\"presentation\""))
                .collect();
            format!("<div class=\"{class}\">{svgs}</div>\n")
        };
        let legend = match self.legend.is_empty() {
            true => String::new(),
            false => row("legend", &self.legend),
        };
        legend + &row(&format!("panels across-{}", self.columns), &self.panels)
    }
}
