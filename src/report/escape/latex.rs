//! Text for LaTeX. It compiles under pdfLaTeX with no package loaded, where most characters beyond
//! Western Europe's are errors unless they are written as commands.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{SUPERSCRIPTS, one_line};

/// For LaTeX's text mode.
pub fn latex(text: &str) -> String {
    let text = one_line(text);
    let mut out = String::with_capacity(text.len());
    let mut chars = text.nfc().filter(|&c| !is_invisible(c)).peekable();
    while let Some(c) = chars.next() {
        let mut letter = String::from(c);
        letter.extend(std::iter::from_fn(|| {
            chars.next_if(|&mark| c.is_alphabetic() && is_combining_mark(mark))
        }));
        if let Some(accented) = accented(&letter) {
            out += &accented;
            continue;
        }
        if let Some(symbol) = latex_symbol(c) {
            let _ = write!(out, "\\ensuremath{{{symbol}}}");
            continue;
        }
        if let Some(command) = only_in_t1(c) {
            let _ = write!(out, "\\UseTextSymbol{{T1}}{{\\{command}}}");
            continue;
        }
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => out.extend(['\\', c]),
            '\\' => out.push_str("\\textbackslash{}"),
            '~' => out.push_str("\\textasciitilde{}"),
            '^' => out.push_str("\\textasciicircum{}"),
            '<' => out.push_str("\\textless{}"),
            '>' => out.push_str("\\textgreater{}"),
            '|' => out.push_str("\\textbar{}"),
            '`' => out.push_str("\\textasciigrave{}"),
            '\u{a0}' => out.push('~'),
            '\u{2000}'..='\u{200a}' | '\u{202f}' => out.push_str("\\,"),
            // After `\\` or a rule, these would be read as its options.
            '[' | ']' | '*' => out.extend(['{', c, '}']),
            '(' if out.is_empty() => out.push_str("{(}"),
            // Two in a row would be joined into a dash or a quotation mark.
            '-' | '\'' | ',' if chars.peek() == Some(&c) => out.extend([c, '{', '}']),
            _ => out += &letter,
        }
    }
    out
}

/// Spaces of no width, and marks of the direction of writing.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}

/// A Latin or Greek letter with accents, as commands. None where LaTeX reads the letter itself.
fn accented(letter: &str) -> Option<String> {
    const OGONEK: char = '\u{328}';
    let mut parts = letter.nfd();
    let (base, marks) = (parts.next()?, Vec::from_iter(parts));
    let is_read = letter.chars().all(|c| c <= 'ž') && !marks.contains(&OGONEK);
    if marks.is_empty() || is_read || !base.is_alphabetic() {
        return None;
    }
    let commands = marks.iter().map(|&mark| match mark {
        '\u{300}' => Some(("`", "grave")),
        '\u{301}' => Some(("'", "acute")),
        '\u{302}' => Some(("^", "hat")),
        '\u{303}' => Some(("~", "tilde")),
        '\u{304}' | '\u{305}' => Some(("=", "bar")),
        '\u{306}' => Some(("u", "breve")),
        '\u{307}' => Some((".", "dot")),
        '\u{308}' => Some(("\"", "ddot")),
        '\u{30a}' => Some(("r", "mathring")),
        '\u{30c}' => Some(("v", "check")),
        '\u{323}' => Some(("d", "underline")),
        '\u{326}' => Some(("textcommabelow", "underline")),
        '\u{327}' => Some(("c", "underline")),
        OGONEK => Some(("UseTextAccent{T1}{\\k}", "underline")),
        '\u{331}' => Some(("b", "underline")),
        _ => None,
    });
    let commands: Vec<(&str, &str)> = commands.collect::<Option<_>>()?;
    let around = |inner: String, command: &str| format!("\\{command}{{{inner}}}");
    if base.is_ascii() {
        return Some(commands.iter().map(|it| it.0).fold(base.into(), around));
    }
    let greek = latex_symbol(base)?.into_owned();
    let marked = commands.iter().map(|it| it.1).fold(greek, around);
    Some(around(marked, "ensuremath"))
}

/// The command for a character that LaTeX's default font encoding lacks.
fn only_in_t1(c: char) -> Option<&'static str> {
    const CHARACTERS: &str = "\"«»‹›„‚ÐðÞþĐđŊŋ";
    const COMMANDS: &str = "textquotedbl guillemotleft guillemotright guilsinglleft guilsinglright \
        quotedblbase quotesinglbase DH dh TH th DJ dj NG ng";
    COMMANDS.split(' ').nth(place(c, CHARACTERS)?)
}

/// The command, in LaTeX's math mode, for a character that pdfLaTeX does not read.
pub(in crate::report) fn latex_symbol(c: char) -> Option<Cow<'static, str>> {
    const SYMBOLS: &str = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩςϑϕϵϱϖ×≤≥≠≈∞√→←↔↑↓∆∑∏∂∈∼∝≡∓⋅ℓħ";
    const NAMES: &str = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi \
        pi rho sigma tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega \
        varsigma vartheta phi epsilon varrho varpi times le ge ne approx infty surd to leftarrow \
        leftrightarrow uparrow downarrow Delta Sigma Pi partial in sim propto equiv mp cdot ell hbar";
    if c.is_ascii() {
        return None;
    }
    if let Some(name) = place(c, SYMBOLS).and_then(|at| NAMES.split(' ').nth(at)) {
        return Some(format!("\\{name} ").into());
    }
    let plain = |set: &str, plain: &str| plain.chars().nth(place(c, set)?);
    // TeX has no commands for the Greek letters that look like Latin ones.
    if let Some(letter) = plain("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο", "ABEZHIKMNOPTYXo") {
        return Some(format!("\\mathrm{{{letter}}}").into());
    }
    if let Some(raised) = plain(SUPERSCRIPTS, "0123456789").or_else(|| plain("⁺⁻ⁿ", "+-n")) {
        return Some(format!("{{}}^{{{raised}}}").into());
    }
    if let Some(lowered) = plain("₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙₜₓ", "0123456789+-ijkntx")
    {
        return Some(format!("{{}}_{{{lowered}}}").into());
    }
    let symbol = match c {
        '−' => "-",
        'ᵃ' => "{}^{\\mathrm{a}}",
        'ᵇ' => "{}^{\\mathrm{b}}",
        '′' => "{}'",
        '″' => "{}''",
        _ => return None,
    };
    Some(symbol.into())
}

fn place(c: char, set: &str) -> Option<usize> {
    set.chars().position(|member| member == c)
}
