//! Paints a drawing as a PNG file.

use tiny_skia::{Color, FillRule, LineJoin, Path, PathBuilder, Pixmap, Transform};
use ttf_parser::OutlineBuilder;

use super::drawing::{CM_AN_INCH, Drawing, PIXELS_AN_INCH};
use super::elements::{Element, Paint, TEXT_COLOUR, UNITS_A_PIXEL};
use super::font::{FACE, in_ems};

impl Drawing {
    /// A PNG file, which states its resolution. See [`Self::lacking`] for text that it cannot show.
    pub fn to_png(&self) -> Vec<u8> {
        let (sheet, dpi) = (self.printed(), f64::from(self.style.dpi));
        let scale = self.style.zoom() * dpi / PIXELS_AN_INCH;
        let [width, height] =
            [sheet.width, sheet.height].map(|side| (side * scale).round().max(1.0) as u32);
        let mut pixmap = Pixmap::new(width, height).expect("a figure has an area");
        pixmap.fill(Color::WHITE);
        let unit = (scale / UNITS_A_PIXEL) as f32;
        for ((left, top), picture) in &sheet.pictures {
            let place = Transform::from_scale(unit, unit)
                .post_translate((left * scale) as f32, (top * scale) as f32);
            for element in &picture.elements {
                paint(&mut pixmap, element, place);
            }
        }
        // The encoder drops the channels that the picture does not use, such as opacity.
        let mut encoder = lodepng::Encoder::new();
        let (info, a_metre) = (
            encoder.info_png_mut(),
            (dpi * 100.0 / CM_AN_INCH).ceil() as u32,
        );
        (info.phys_defined, info.phys_unit) = (true, 1);
        (info.phys_x, info.phys_y) = (a_metre, a_metre);
        encoder
            .encode(pixmap.data(), width as usize, height as usize)
            .expect("the pixels fill the picture")
    }
}

fn paint(pixmap: &mut Pixmap, element: &Element, place: Transform) {
    let mut fill = |path: Option<Path>, paint: Paint, place| {
        if let Some(path) = path {
            pixmap.fill_path(&path, &brush(paint), FillRule::Winding, place, None);
        }
    };
    match element {
        Element::Area(paint, corners) => fill(through(corners), *paint, place),
        Element::Stroke(stroke, centres) if stroke.is_dot => {
            for &(x, y) in centres {
                let dot = PathBuilder::from_circle(x as f32, y as f32, stroke.width as f32 / 2.0);
                fill(dot, stroke.paint, place);
            }
        }
        Element::Stroke(stroke, points) => {
            let pen = tiny_skia::Stroke {
                width: stroke.width as f32,
                line_join: LineJoin::Round,
                ..Default::default()
            };
            let outline = through(points).and_then(|path| path.stroke(&pen, place.sx));
            fill(outline, stroke.paint, place);
        }
        Element::Text(text) => {
            let (rgb, opacity, em) = (TEXT_COLOUR, 1.0, in_ems(1) as f32);
            for (glyph, [a, b, c, d, e, f]) in text.set() {
                let mut outline = Outline(PathBuilder::new());
                FACE.outline_glyph(glyph.id, &mut outline);
                let own = Transform::from_row(a, b, c, d, e, f).pre_scale(em, em);
                fill(
                    outline.0.finish(),
                    Paint { rgb, opacity },
                    place.pre_concat(own),
                );
            }
        }
    }
}

fn brush(Paint { rgb, opacity }: Paint) -> tiny_skia::Paint<'static> {
    let mut brush = tiny_skia::Paint::default();
    brush.set_color_rgba8(rgb.0, rgb.1, rgb.2, (255.0 * opacity).round() as u8);
    brush
}

fn through(points: &[(i32, i32)]) -> Option<Path> {
    let (mut path, (&(x, y), rest)) = (PathBuilder::new(), points.split_first()?);
    path.move_to(x as f32, y as f32);
    rest.iter()
        .for_each(|&(x, y)| path.line_to(x as f32, y as f32));
    path.finish()
}

/// A glyph's outline, as the font gives it.
struct Outline(PathBuilder);

impl OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
