//! A plotters backend that lists what is drawn, for the SVG, PNG and PDF writers to share.

use std::convert::Infallible;

use plotters_backend::text_anchor::HPos;
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
    FontTransform,
};

use super::font::{self, FONT_SIZE, Glyph};

/// plotters works in whole units, so each pixel is several of them, to keep curves smooth.
pub(super) const UNITS_A_PIXEL: f64 = 4.0;

/// Of all text.
pub(super) const TEXT_COLOUR: (u8, u8, u8) = (0x22, 0x22, 0x22);

/// From the middle of a small letter down to its baseline, in units.
pub(super) const BASELINE: i32 = 13;

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

/// Something drawn, in units from the top left of its picture.
#[derive(Debug, Clone)]
pub(super) enum Element {
    Stroke(Stroke, Vec<BackendCoord>),
    Area(Paint, Vec<BackendCoord>),
    Text(Text),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Paint {
    pub(super) rgb: (u8, u8, u8),
    pub(super) opacity: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Stroke {
    pub(super) paint: Paint,
    pub(super) width: i32,
    /// A dot has one point, and its width is its diameter.
    pub(super) is_dot: bool,
}

/// One line, centred on its height.
#[derive(Debug, Clone)]
pub(super) struct Text {
    pub(super) words: String,
    pub(super) at: BackendCoord,
    pub(super) anchor: Anchor,
    pub(super) reads_upwards: bool,
}

/// The part of a text that lies at its place.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

impl Text {
    /// Each glyph, with the matrix `[a, b, c, d, e, f]` that takes it from a font of size 1, whose
    /// heights grow upwards, to its place.
    pub(super) fn set(&self) -> Vec<(Glyph, [f32; 6])> {
        let (glyphs, size) = (font::glyphs(&self.words), FONT_SIZE * UNITS_A_PIXEL);
        let width: f64 = glyphs.iter().map(|glyph| size * glyph.advance).sum();
        let mut along = match self.anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => -width / 2.0,
            Anchor::End => -width,
        };
        let (x, y) = (f64::from(self.at.0), f64::from(self.at.1));
        let place = |glyph: Glyph| {
            let (own, below) = (size * glyph.scale, f64::from(BASELINE) - size * glyph.rise);
            let matrix = match self.reads_upwards {
                true => [0.0, -own, -own, 0.0, x + below, y - along],
                false => [own, 0.0, 0.0, -own, x + along, y + below],
            };
            along += size * glyph.advance;
            (glyph, matrix.map(|entry| entry as f32))
        };
        glyphs.into_iter().map(place).collect()
    }
}

/// What has been drawn so far, in order.
pub(super) struct Recorder {
    pub(super) size: (u32, u32),
    pub(super) elements: Vec<Element>,
}

impl From<BackendColor> for Paint {
    fn from(BackendColor { rgb, alpha }: BackendColor) -> Self {
        Self {
            rgb,
            opacity: alpha,
        }
    }
}

impl Recorder {
    fn stroke(
        &mut self,
        colour: BackendColor,
        width: u32,
        points: Vec<BackendCoord>,
        is_dot: bool,
    ) {
        let stroke = Stroke {
            paint: colour.into(),
            width: width as i32,
            is_dot,
        };
        self.elements.push(Element::Stroke(stroke, points));
    }
}

impl DrawingBackend for &mut Recorder {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        self.size
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, at: BackendCoord, colour: BackendColor) -> Drawn {
        self.stroke(colour, 1, vec![at], true);
        Ok(())
    }

    fn draw_path<S, I>(&mut self, points: I, style: &S) -> Drawn
    where
        S: BackendStyle,
        I: IntoIterator<Item = BackendCoord>,
    {
        let points = points.into_iter().collect();
        self.stroke(style.color(), style.stroke_width(), points, false);
        Ok(())
    }

    /// Circles are always filled.
    fn draw_circle<S>(&mut self, centre: BackendCoord, radius: u32, style: &S, _: bool) -> Drawn
    where
        S: BackendStyle,
    {
        self.stroke(style.color(), 2 * radius, vec![centre], true);
        Ok(())
    }

    fn fill_polygon<S, I>(&mut self, corners: I, style: &S) -> Drawn
    where
        S: BackendStyle,
        I: IntoIterator<Item = BackendCoord>,
    {
        let corners = corners.into_iter().collect();
        self.elements
            .push(Element::Area(style.color().into(), corners));
        Ok(())
    }

    /// Text is always centred on its height, and is level or reads upwards.
    fn draw_text<S>(&mut self, text: &str, style: &S, at: BackendCoord) -> Drawn
    where
        S: BackendTextStyle,
    {
        self.elements.push(Element::Text(Text {
            words: text.into(),
            at,
            anchor: match style.anchor().h_pos {
                HPos::Left => Anchor::Start,
                HPos::Center => Anchor::Middle,
                HPos::Right => Anchor::End,
            },
            reads_upwards: matches!(style.transform(), FontTransform::Rotate270),
        }));
        Ok(())
    }
}
