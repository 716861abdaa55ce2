//! The built-in font, by which text is measured, wrapped and set.
//!
//! It is Liberation Sans 2.1.5, unchanged, under the licence in `OFL.txt`. Its letters are as wide
//! as Arial's and Helvetica's, so a layout made with it also fits the font that a browser picks.

use std::sync::LazyLock;

use ttf_parser::{Face, GlyphId};
use unicode_normalization::UnicodeNormalization;
use unicode_width::UnicodeWidthChar;

pub(super) const FILE: &[u8] = include_bytes!("LiberationSans-Regular.ttf");

pub(super) static FACE: LazyLock<Face> =
    LazyLock::new(|| Face::parse(FILE, 0).expect("the built-in font is valid"));

/// In pixels of the layout, which is scaled as a whole to give any other size.
pub(super) const FONT_SIZE: f64 = 12.5;
pub(super) const LINE_HEIGHT: f64 = 15.0;

/// Stands for a character that the font lacks.
const BOX: char = '□';

/// The font has only some superscripts, so all are made from full-sized characters, to match.
const SUPERSCRIPTS: [&str; 2] = ["⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+−"];
const SUPERSCRIPT_SCALE: f64 = 0.62;
const SUPERSCRIPT_RISE: f64 = 0.3;

/// A character, as it is drawn. Lengths are in units of the font's size.
#[derive(Debug, Clone, Copy)]
pub(super) struct Glyph {
    pub(super) id: GlyphId,
    pub(super) character: char,
    pub(super) scale: f64,
    pub(super) rise: f64,
    pub(super) advance: f64,
}

impl Glyph {
    /// None if the font lacks it. Its Hebrew is not used, since text is set from left to right.
    fn of(character: char) -> Option<Self> {
        let [raised, plain] = SUPERSCRIPTS.map(str::chars);
        let (character, scale, rise) = match raised.zip(plain).find(|pair| pair.0 == character) {
            Some((_, plain)) => (plain, SUPERSCRIPT_SCALE, SUPERSCRIPT_RISE),
            None => (character, 1.0, 0.0),
        };
        let is_hebrew = matches!(character, '\u{590}'..='\u{5FF}' | '\u{FB1D}'..='\u{FB4F}');
        let id = FACE.glyph_index(character).filter(|_| !is_hebrew)?;
        let advance = scale * in_ems(FACE.glyph_hor_advance(id)?);
        Some(Self {
            id,
            character,
            scale,
            rise,
            advance,
        })
    }
}

/// A length from the font's tables, in units of its size.
pub(super) fn in_ems(length: impl Into<f64>) -> f64 {
    length.into() / f64::from(FACE.units_per_em())
}

/// The glyphs of a text, with a box for each character that the font lacks.
pub(super) fn glyphs(text: &str) -> Vec<Glyph> {
    let glyph = |character| Glyph::of(character).or_else(|| Glyph::of(BOX));
    text.nfc().filter_map(glyph).collect()
}

/// The characters of a text that the font lacks.
pub(super) fn lacking(text: &str) -> impl Iterator<Item = char> {
    text.nfc()
        .filter(|&character| Glyph::of(character).is_none())
}

/// In pixels. A character that the font lacks gets room enough for a browser's own.
pub(super) fn text_width(text: &str) -> f64 {
    let guess = |c: char| if c.width() == Some(2) { 1.0 } else { 0.7 };
    let advance = |c| Glyph::of(c).map_or_else(|| guess(c), |glyph| glyph.advance);
    FONT_SIZE * text.nfc().map(advance).sum::<f64>()
}

/// The text in lines of at most this many pixels. A word is broken only if no line can hold it.
pub(super) fn fitted(text: &str, pixels: f64) -> Vec<String> {
    /// Beyond this, a label is a paragraph that would crowd out the figure.
    const MOST_LINES: usize = 12;
    let (mut lines, mut used) = (Vec::<String>::new(), f64::INFINITY);
    let is_gap = |c: char| c.is_whitespace() && c != '\u{A0}';
    for word in text.split(is_gap).filter(|word| !word.is_empty()) {
        let (gap, width) = (text_width(" "), text_width(word));
        if let Some(line) = lines.last_mut().filter(|_| used + gap + width <= pixels) {
            line.extend([" ", word]);
            used += gap + width;
            continue;
        }
        let mut line = String::new();
        used = 0.0;
        for character in word.chars() {
            let advance = text_width(character.encode_utf8(&mut [0; 4]));
            if width > pixels && used + advance > pixels && !line.is_empty() {
                lines.push(std::mem::take(&mut line));
                used = 0.0;
            }
            line.push(character);
            used += advance;
        }
        lines.push(line);
    }
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES - 1);
        lines.push("…".into());
    }
    lines
}
