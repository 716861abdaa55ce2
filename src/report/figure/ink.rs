//! What tells one series from another: its colour, its line type and its symbol.

use plotters::style::RGBColor;

use super::{Colour, Figure, Mark};

pub(super) const GREY: RGBColor = RGBColor(0x77, 0x77, 0x77);

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const PALETTE: [RGBColor; 8] = [
    RGBColor(0x00, 0x72, 0xB2),
    RGBColor(0xD5, 0x5E, 0x00),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0xE6, 0x9F, 0x00),
    RGBColor(0x56, 0xB4, 0xE9),
    RGBColor(0x00, 0x00, 0x00),
    RGBColor(0xF0, 0xE4, 0x42),
];

/// Series that are four apart share a line type and a symbol, and so get very different greys.
const GREYS: [u8; 8] = [0x00, 0x68, 0x30, 0x90, 0xA8, 0x10, 0x9C, 0x20];

/// The lengths of a dash and of a gap, in pixels.
pub(super) type Dashes = Option<(f64, f64)>;

const LINE_TYPES: [Dashes; 4] = [None, Some((7.0, 4.0)), Some((2.0, 3.0)), Some((13.0, 3.0))];

/// Of a point.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Symbol {
    Circle,
    Triangle,
    Square,
    Diamond,
}

const SYMBOLS: [Symbol; 4] = [
    Symbol::Circle,
    Symbol::Triangle,
    Symbol::Square,
    Symbol::Diamond,
];

/// How one mark is drawn.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ink {
    pub(super) colour: RGBColor,
    pub(super) dashes: Dashes,
    pub(super) symbol: Symbol,
}

impl Figure {
    /// `series` holds a mark of each named series.
    pub(super) fn ink(&self, mark: &Mark, series: &[&Mark]) -> Ink {
        let mut coloured = series.iter().filter(|own| own.colour != Colour::Grey);
        let number = match mark.colour {
            Colour::Grey => 0,
            Colour::Numbered(number) => number,
            Colour::OfSeries => coloured
                .position(|own| own.series == mark.series)
                .unwrap_or(0),
        };
        let grey = GREYS[number % GREYS.len()];
        let pattern = match self.has_line_types || self.style.greyscale {
            true => number % LINE_TYPES.len(),
            false => 0,
        };
        Ink {
            colour: match mark.colour {
                Colour::Grey => GREY,
                _ if self.style.greyscale => RGBColor(grey, grey, grey),
                _ => PALETTE[number % PALETTE.len()],
            },
            dashes: mark
                .dashed
                .then_some((6.0, 5.0))
                .or(LINE_TYPES[pattern].filter(|_| !mark.faint)),
            symbol: SYMBOLS[pattern],
        }
    }
}
