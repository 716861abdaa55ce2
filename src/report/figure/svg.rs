//! A plotters backend that writes little SVG.
//!
//! Every figure is stored twice, in its own file and in the page, and output is kept in version
//! control. plotters' own backend repeats the style on each of thousands of dots. Here, consecutive
//! elements of one style share it, and a dot is a round-ended stroke in a path of many.

use std::convert::Infallible;
use std::fmt::Write;

use plotters_backend::text_anchor::HPos;
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
    FontStyle, FontTransform,
};

use crate::report::escape;

/// Half the height of a small letter, over the size of the font.
const HALF_X_HEIGHT: f64 = 0.26;

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

/// The inside of an `svg` element, which sets the font, the colour of text and a `middle` anchor.
pub(super) struct Elements {
    size: (u32, u32),
    runs: Vec<Run>,
}

/// Consecutive elements of one style.
enum Run {
    Strokes(Stroke, Vec<Vec<BackendCoord>>),
    Markup { attributes: String, markup: String },
}

#[derive(Clone, Copy, PartialEq)]
struct Stroke {
    rgb: (u8, u8, u8),
    opacity: f64,
    width: i32,
    is_dot: bool,
}

impl Elements {
    pub(super) fn new(size: (u32, u32)) -> Self {
        let runs = Vec::new();
        Self { size, runs }
    }

    pub(super) fn finish(self) -> String {
        let written = self.runs.into_iter().map(|run| match run {
            Run::Strokes(stroke, lines) => stroke.write(lines),
            Run::Markup { attributes, markup } if attributes.is_empty() => markup,
            Run::Markup { attributes, markup } => format!("<g{attributes}>{markup}</g>\n"),
        });
        written.collect()
    }

    fn stroke(
        &mut self,
        colour: BackendColor,
        width: u32,
        points: Vec<BackendCoord>,
        is_dot: bool,
    ) {
        let style = Stroke {
            rgb: colour.rgb,
            opacity: colour.alpha,
            width: width as i32,
            is_dot,
        };
        match self.runs.last_mut() {
            Some(Run::Strokes(last, lines)) if *last == style => lines.push(points),
            _ => self.runs.push(Run::Strokes(style, vec![points])),
        }
    }

    fn markup(&mut self, attributes: String, markup: String) {
        match self.runs.last_mut() {
            Some(Run::Markup {
                attributes: last,
                markup: earlier,
            }) if *last == attributes => *earlier += &markup,
            _ => self.runs.push(Run::Markup { attributes, markup }),
        }
    }
}

impl Stroke {
    /// A path paints each place once, however often it crosses it. So translucent strokes that may
    /// overlap go to different paths, and a crowd of dots is as dark as if each were drawn alone.
    fn write(self, lines: Vec<Vec<BackendCoord>>) -> String {
        let bounded = lines.into_iter().map(|line| (Bounds::of(&line), line));
        let mut lines: Vec<_> = bounded.collect();
        lines.sort_by_key(|(bounds, _)| (bounds.left, bounds.top));
        let mut layers: Vec<(Path, Vec<Bounds>)> = Vec::new();
        for (bounds, line) in lines {
            let free = layers.iter_mut().position(|(_, near)| {
                near.retain(|other| other.right + self.width > bounds.left);
                near.iter().all(|other| {
                    other.bottom + self.width <= bounds.top
                        || bounds.bottom + self.width <= other.top
                })
            });
            let layer = free.unwrap_or_else(|| {
                layers.push(Default::default());
                layers.len() - 1
            });
            let (path, near) = &mut layers[layer];
            path.add(&line);
            if self.is_dot {
                path.data += "h0";
            }
            near.extend((self.opacity < 1.0).then_some(bounds));
        }
        let mut style = format!(
            "fill=\"none\" stroke=\"{}\" stroke-width=\"{}\"{}",
            hex(self.rgb),
            self.width,
            opacity("stroke", self.opacity)
        );
        if self.is_dot {
            style += " stroke-linecap=\"round\"";
        }
        if let [(path, _)] = &layers[..] {
            return format!("<path {style} d=\"{}\"/>\n", path.data);
        }
        let paths: String = (layers.iter())
            .map(|(path, _)| format!("<path d=\"{}\"/>", path.data))
            .collect();
        format!("<g {style}>{paths}</g>\n")
    }
}

#[derive(Clone, Copy)]
struct Bounds {
    left: i32,
    right: i32,
    top: i32,
    bottom: i32,
}

impl Bounds {
    fn of(points: &[BackendCoord]) -> Self {
        let (xs, ys) = (points.iter().map(|p| p.0), points.iter().map(|p| p.1));
        Self {
            left: xs.clone().min().unwrap_or(0),
            right: xs.max().unwrap_or(0),
            top: ys.clone().min().unwrap_or(0),
            bottom: ys.max().unwrap_or(0),
        }
    }
}

/// Path data, in which each point is given from the one before.
#[derive(Default)]
struct Path {
    data: String,
    last: BackendCoord,
}

impl Path {
    fn add(&mut self, line: &[BackendCoord]) {
        for (number, &(x, y)) in line.iter().enumerate() {
            let (dx, dy) = (x - self.last.0, y - self.last.1);
            let gap = if dy < 0 { "" } else { " " };
            match (number, dx, dy) {
                (0, ..) => write!(self.data, "m{dx}{gap}{dy}"),
                (_, _, 0) => write!(self.data, "h{dx}"),
                (_, 0, _) => write!(self.data, "v{dy}"),
                _ => write!(self.data, "l{dx}{gap}{dy}"),
            }
            .expect("a string takes every write");
            self.last = (x, y);
        }
    }
}

pub(super) fn hex((red, green, blue): (u8, u8, u8)) -> String {
    format!("#{red:02X}{green:02X}{blue:02X}")
}

fn opacity(of: &str, opacity: f64) -> String {
    match opacity < 1.0 {
        true => format!(" {of}-opacity=\"{opacity}\""),
        false => String::new(),
    }
}

impl DrawingBackend for &mut Elements {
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
        let (BackendColor { rgb, alpha }, mut path) = (style.color(), Path::default());
        path.add(&Vec::from_iter(corners));
        let attributes = format!(" fill=\"{}\"{}", hex(rgb), opacity("fill", alpha));
        self.markup(attributes, format!("<path d=\"{}\"/>", path.data));
        Ok(())
    }

    /// Text is always centred on its height, and is level or reads upwards.
    fn draw_text<S>(&mut self, text: &str, style: &S, (x, y): BackendCoord) -> Drawn
    where
        S: BackendTextStyle,
    {
        let anchor = match style.anchor().h_pos {
            HPos::Left => " text-anchor=\"start\"",
            HPos::Center => "",
            HPos::Right => " text-anchor=\"end\"",
        };
        let weight = match style.style() {
            FontStyle::Bold => " font-weight=\"bold\"",
            _ => "",
        };
        let (turn, x, y) = match style.transform() {
            FontTransform::Rotate270 => (" transform=\"rotate(270)\"", -y, x),
            _ => ("", x, y),
        };
        let baseline = y + (HALF_X_HEIGHT * style.size()).round() as i32;
        let text = escape::html(text);
        // The line break keeps words apart for programs that read the page's text.
        let markup = format!("<text x=\"{x}\" y=\"{baseline}\">{text}</text>\n");
        self.markup([anchor, weight, turn].concat(), markup);
        Ok(())
    }
}
