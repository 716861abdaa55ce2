//! Writes a drawing as a PDF file of one page, with the glyphs that it uses embedded.
//!
//! The file has no date and no random identifier, so that every build gives the same bytes.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};
use indexmap::{IndexMap, IndexSet};
use pdf_writer::types::{
    CidFontType, FontFlags, LineCapStyle, LineJoinStyle, SystemInfo, UnicodeCmap,
};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str};
use sha2::{Digest, Sha256};
use subsetter::GlyphRemapper;

use super::drawing::{Drawing, PIXELS_AN_INCH, POINTS_AN_INCH};
use super::elements::{Element, Paint, TEXT_COLOUR, UNITS_A_PIXEL};
use super::font::{self, FACE, Glyph, in_ems};

const FONT: Name = Name(b"Font");

/// The page's drawing commands, and what they refer to.
struct Page {
    content: Content,
    /// In hundredths. Each is a graphics state, named by its number.
    opacities: IndexSet<u8>,
    subset: GlyphRemapper,
    /// By their numbers in the subset.
    glyphs: IndexMap<u16, Glyph>,
}

impl Drawing {
    /// A PDF file, whose text stays text. See [`Self::lacking`] for text that it cannot show.
    pub fn to_pdf(&self) -> Vec<u8> {
        let sheet = self.printed();
        let scale = self.style.zoom() * POINTS_AN_INCH / PIXELS_AN_INCH;
        let mut page = Page {
            content: Content::new(),
            opacities: IndexSet::new(),
            subset: GlyphRemapper::new(),
            glyphs: IndexMap::new(),
        };
        page.content.set_line_join(LineJoinStyle::RoundJoin);
        for ((left, top), picture) in &sheet.pictures {
            let unit = scale / UNITS_A_PIXEL;
            let place = [
                unit,
                0.0,
                0.0,
                -unit,
                left * scale,
                (sheet.height - top) * scale,
            ];
            page.content
                .save_state()
                .transform(place.map(|entry| entry as f32));
            picture
                .elements
                .iter()
                .for_each(|element| page.draw(element));
            page.content.restore_state();
        }
        page.finish((sheet.width * scale) as f32, (sheet.height * scale) as f32)
    }
}

impl Page {
    fn draw(&mut self, element: &Element) {
        match element {
            Element::Area(paint, corners) if corners.len() > 2 => {
                self.take(*paint).trace(corners).fill_nonzero();
            }
            Element::Stroke(stroke, points) if !points.is_empty() => {
                // A dot is a line of no length with round ends.
                let (cap, points) = match stroke.is_dot {
                    true => (LineCapStyle::RoundCap, &points.repeat(2)),
                    false => (LineCapStyle::ButtCap, points),
                };
                self.content
                    .set_line_width(stroke.width as f32)
                    .set_line_cap(cap);
                self.take(stroke.paint).trace(points).stroke();
            }
            Element::Text(text) => {
                let (rgb, opacity) = (TEXT_COLOUR, 1.0);
                self.take(Paint { rgb, opacity });
                self.content.begin_text().set_font(FONT, 1.0);
                for run in text.set().chunk_by(|a, b| a.0.scale == b.0.scale) {
                    let mut codes = Vec::new();
                    for (glyph, _) in run {
                        let code = self.subset.remap(glyph.id.0);
                        self.glyphs.entry(code).or_insert(*glyph);
                        codes.extend(code.to_be_bytes());
                    }
                    self.content.set_text_matrix(run[0].1).show(Str(&codes));
                }
                self.content.end_text();
            }
            _ => {}
        }
    }

    fn take(&mut self, Paint { rgb, opacity }: Paint) -> &mut Self {
        let hundredths = (100.0 * opacity).round() as u8;
        self.opacities.insert(hundredths);
        let [red, green, blue] = [rgb.0, rgb.1, rgb.2].map(|part| f32::from(part) / 255.0);
        self.content
            .set_parameters(Name(hundredths.to_string().as_bytes()))
            .set_fill_rgb(red, green, blue)
            .set_stroke_rgb(red, green, blue);
        self
    }

    fn trace(&mut self, points: &[(i32, i32)]) -> &mut Content {
        self.content.move_to(points[0].0 as f32, points[0].1 as f32);
        for &(x, y) in &points[1..] {
            self.content.line_to(x as f32, y as f32);
        }
        &mut self.content
    }

    /// The file, with a page of this size in points.
    fn finish(self, width: f32, height: f32) -> Vec<u8> {
        let mut next = Ref::new(1);
        let [catalog, pages, page, content] = [(); 4].map(|()| next.bump());
        let mut pdf = Pdf::new();
        // pdfLaTeX warns about any later version than the 1.5 that it writes.
        pdf.set_version(1, 4);
        let font = self.embed_font(&mut pdf, &mut next);
        let mut states = Vec::new();
        for &hundredths in &self.opacities {
            let (state, opacity) = (next.bump(), f32::from(hundredths) / 100.0);
            pdf.ext_graphics(state)
                .non_stroking_alpha(opacity)
                .stroking_alpha(opacity);
            states.push((hundredths.to_string(), state));
        }
        pdf.catalog(catalog).pages(pages);
        pdf.pages(pages).kids([page]).count(1);
        let mut writer = pdf.page(page);
        writer
            .parent(pages)
            .media_box(Rect::new(0.0, 0.0, width, height))
            .contents(content);
        let mut resources = writer.resources();
        resources.fonts().pair(FONT, font);
        let states = states
            .iter()
            .map(|(name, state)| (Name(name.as_bytes()), *state));
        resources.ext_g_states().pairs(states);
        resources.finish();
        writer.finish();
        pdf.stream(content, &deflated(&self.content.finish()))
            .filter(Filter::FlateDecode);
        pdf.finish()
    }

    fn embed_font(&self, pdf: &mut Pdf, next: &mut Ref) -> Ref {
        let [font, glyphs, descriptor, file, characters] = [(); 5].map(|()| next.bump());
        let subset = subsetter::subset(font::FILE, 0, &self.subset).expect("the font is valid");
        // A subset's name opens with six capitals that tell it from any other subset.
        let tag = Sha256::digest(&subset);
        let tag = tag[..6].iter().map(|byte| char::from(b'A' + byte % 26));
        let name = tag.collect::<String>() + "+LiberationSans";
        let name = Name(name.as_bytes());
        let system = SystemInfo {
            registry: Str(b"Adobe"),
            ordering: Str(b"Identity"),
            supplement: 0,
        };
        pdf.type0_font(font)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(glyphs)
            .to_unicode(characters);
        let mut writer = pdf.cid_font(glyphs);
        writer
            .subtype(CidFontType::Type2)
            .base_font(name)
            .system_info(system)
            .font_descriptor(descriptor)
            .cid_to_gid_map_predefined(Name(b"Identity"));
        let (mut widths, mut map) = (writer.widths(), UnicodeCmap::new(Name(b"Custom"), system));
        for (&code, glyph) in &self.glyphs {
            widths.same(code, code, (1000.0 * glyph.advance / glyph.scale) as f32);
            map.pair(code, glyph.character);
        }
        widths.finish();
        writer.finish();
        let thousandths = |length: i16| (1000.0 * in_ems(length)) as f32;
        let bounds = FACE.global_bounding_box();
        let [left, bottom, right, top] =
            [bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max].map(thousandths);
        pdf.font_descriptor(descriptor)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(left, bottom, right, top))
            .italic_angle(0.0)
            .ascent(thousandths(FACE.ascender()))
            .descent(thousandths(FACE.descender()))
            .cap_height(thousandths(
                FACE.capital_height().unwrap_or(FACE.ascender()),
            ))
            .stem_v(80.0)
            .font_file2(file);
        pdf.stream(file, &deflated(&subset))
            .filter(Filter::FlateDecode)
            .pair(Name(b"Length1"), subset.len() as i32);
        pdf.cmap(characters, &map.finish());
        font
    }
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    let written = encoder.write_all(bytes).and_then(|()| encoder.finish());
    written.expect("a vector takes every write")
}
