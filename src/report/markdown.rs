//! What the readers of a rendered template agree on: its Markdown, its markers and its mathematics.

use math_core::{LatexToMathML, MathDisplay};
use pulldown_cmark::Options;

pub(super) const MARKER: &str = "<!--tierfit ";

/// What a template's Markdown may have, beyond CommonMark.
pub(super) const MARKDOWN: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_MATH);

/// The number of the marker that a block of HTML is.
pub(super) fn marked(block: &str) -> Option<usize> {
    let number = block.trim().strip_prefix(MARKER)?.strip_suffix("-->")?;
    number.parse().ok()
}

pub(super) fn is_comment(html: &str) -> bool {
    html.starts_with("<!--") && html.find("-->") == Some(html.len() - 3)
}

pub(super) fn to_mathml(latex: &str, is_display: bool) -> Option<String> {
    // The converter recurses on each opening, so its stack is bounded by the length.
    const LONGEST: usize = 2000;
    let display = if is_display {
        MathDisplay::Block
    } else {
        MathDisplay::Inline
    };
    let converted = (latex.len() <= LONGEST)
        .then(|| LatexToMathML::default().convert_with_local_state(latex, display));
    Some(converted?.ok()?.mathml)
}
