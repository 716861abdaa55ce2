//! Shapes and text at pixel positions, through plotters.

use plotters::coord::Shift;
use plotters::element::{DashedPathElement, Drawable, PointCollection};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::svg::{Elements, hex};
use crate::report::escape::one_line;

/// plotters works in whole units, so each pixel is several of them, to keep curves smooth.
const UNITS_A_PIXEL: f64 = 4.0;

pub(super) const FONT_SIZE: f64 = 12.5;
pub(super) const LINE_HEIGHT: f64 = 15.0;

/// A generous mean width of a character, since no font is at hand to measure.
pub(super) const CHARACTER_WIDTH: f64 = 0.56 * FONT_SIZE;

const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
pub(super) const GREY: RGBColor = RGBColor(0x77, 0x77, 0x77);

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub(super) const PALETTE: [RGBColor; 8] = [
    RGBColor(0x00, 0x72, 0xB2),
    RGBColor(0xD5, 0x5E, 0x00),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0xE6, 0x9F, 0x00),
    RGBColor(0x56, 0xB4, 0xE9),
    RGBColor(0x00, 0x00, 0x00),
    RGBColor(0xF0, 0xE4, 0x42),
];

pub(super) type Point = (f64, f64);

pub(super) struct Canvas<'a>(DrawingArea<&'a mut Elements, Shift>);

/// A finished canvas.
#[derive(Debug, Clone)]
pub(super) struct Picture {
    pub(super) width: f64,
    pub(super) height: f64,
    elements: String,
}

impl Picture {
    pub(super) fn new(width: f64, height: f64, draw: impl FnOnce(&Canvas)) -> Self {
        let mut elements = Elements::new((units(width) as u32, units(height) as u32));
        draw(&Canvas((&mut elements).into_drawing_area()));
        Self {
            width,
            height,
            elements: elements.finish(),
        }
    }

    /// An `svg` element with these further attributes.
    pub(super) fn element(&self, attributes: &str) -> String {
        let Self {
            width,
            height,
            elements,
        } = self;
        format!(
            "<svg {attributes} width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {} {}\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"{}\" fill=\"{}\" \
             text-anchor=\"middle\" stroke-linejoin=\"round\">\n{elements}</svg>",
            units(*width),
            units(*height),
            units(FONT_SIZE),
            hex(INK.rgb())
        )
    }
}

impl Canvas<'_> {
    pub(super) fn line(&self, points: &[Point], colour: RGBAColor, width: f64, dashed: bool) {
        let style = colour.stroke_width(units(width) as u32);
        let mut points: Vec<_> = points.iter().copied().map(position).collect();
        points.dedup();
        if dashed {
            self.draw(&DashedPathElement::new(
                points,
                units(6.0),
                units(5.0),
                style,
            ));
        } else {
            self.draw(&PathElement::new(points, style));
        }
    }

    pub(super) fn dot(&self, at: Point, radius: f64, colour: RGBAColor) {
        self.draw(&Circle::new(position(at), units(radius), colour.filled()));
    }

    pub(super) fn area(&self, corners: &[Point], colour: RGBAColor) {
        let corners: Vec<_> = corners.iter().copied().map(position).collect();
        self.draw(&Polygon::new(corners, colour.filled()));
    }

    pub(super) fn block(&self, (x0, y0): Point, (x1, y1): Point, colour: RGBAColor) {
        self.area(&[(x0, y0), (x1, y0), (x1, y1), (x0, y1)], colour);
    }

    /// Text centred on the height of `at`.
    pub(super) fn text(&self, text: &str, at: Point, anchor: HPos) {
        self.write(text, at, anchor, font());
    }

    pub(super) fn title(&self, text: &str, at: Point) {
        self.write(text, at, HPos::Center, font().style(FontStyle::Bold));
    }

    /// Text that reads upwards.
    pub(super) fn upright_text(&self, text: &str, at: Point, anchor: HPos) {
        self.write(text, at, anchor, font().transform(FontTransform::Rotate270));
    }

    fn write(&self, text: &str, at: Point, anchor: HPos, font: FontDesc) {
        if !text.is_empty() {
            let style = TextStyle::from(font).pos(Pos::new(anchor, VPos::Center));
            self.draw(&Text::new(one_line(text), position(at), style));
        }
    }

    fn draw<'b, E>(&self, element: &'b E)
    where
        &'b E: PointCollection<'b, (i32, i32)>,
        E: for<'c> Drawable<&'c mut Elements>,
    {
        self.0.draw(element).expect("a string takes every write");
    }
}

/// The text in at most `most` lines of this many pixels, cut short only if it needs more.
pub(super) fn fitted(text: &str, pixels: f64, most: usize) -> Vec<String> {
    let room = ((pixels / CHARACTER_WIDTH) as usize).max(2);
    let mut lines = Vec::new();
    for line in crate::report::table::wrapped(text, room) {
        let mut piece = String::new();
        for c in line.chars() {
            if piece.width() + c.width().unwrap_or(0) > room {
                lines.push(std::mem::take(&mut piece));
            }
            piece.push(c);
        }
        lines.push(piece);
    }
    if lines.len() > most {
        lines.truncate(most);
        lines[most - 1].push('…');
    }
    lines
}

pub(super) fn text_width(text: &str) -> f64 {
    text.width() as f64 * CHARACTER_WIDTH
}

fn font() -> FontDesc<'static> {
    ("sans-serif", FONT_SIZE * UNITS_A_PIXEL).into_font()
}

fn units(pixels: f64) -> i32 {
    (pixels * UNITS_A_PIXEL).round() as i32
}

fn position((x, y): Point) -> (i32, i32) {
    (units(x), units(y))
}
