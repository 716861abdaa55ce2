//! Makes users' text stay text in each format.

use std::borrow::Cow;
use std::fmt::Write;

/// The text on one line, without the control characters that terminals obey and XML forbids.
pub fn one_line(text: &str) -> Cow<'_, str> {
    let unprintable =
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{FFFE}' | '\u{FFFF}');
    if text.contains(unprintable) {
        text.replace(unprintable, " ").into()
    } else {
        text.into()
    }
}

/// For an HTML element or a quoted attribute.
pub fn html(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in one_line(text).chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            _ => out.push(c),
        }
    }
    out
}

/// For anywhere in a Markdown line: a paragraph, a heading, a link's text or a table's cell.
pub fn markdown(text: &str) -> String {
    let text = one_line(text);
    let chars: Vec<char> = text.trim_start().chars().collect();
    let leading_digits = chars.iter().take_while(|c| c.is_ascii_digit()).count();
    // One leading space is kept, and no more: four would open a block of code.
    let mut out = String::from(if text.starts_with(' ') { " " } else { "" });
    for (at, &c) in chars.iter().enumerate() {
        let before = at.checked_sub(1).map(|at| chars[at]);
        let after = chars.get(at + 1).copied();
        let in_word = |side: Option<char>| side.is_some_and(char::is_alphanumeric);
        let special = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' | '#' | '{' | '}' | '^' => true,
            '_' => !(in_word(before) && in_word(after)),
            '&' => after != Some(' '),
            // These could open a list or a quotation, or underline the line above.
            '-' | '+' | '=' | '>' => at == 0,
            // GitHub would make a link of an address.
            ':' => at == 0 || after == Some('/'),
            '.' if chars[..at].ends_with(&['w'; 3]) => true,
            '.' | ')' => at > 0 && at == leading_digits && after.is_none_or(|c| c == ' '),
            // Before a link that a template adds, this would make it an image.
            '!' => after.is_none(),
            _ => false,
        };
        if special {
            out.push('\\');
        }
        match c {
            '<' if !matches!(after, Some(' ' | '.')) => out.push_str("&lt;"),
            _ => out.push(c),
        }
    }
    out
}

/// A Markdown code span, fenced by more backticks than the text holds in a row.
pub fn markdown_code(text: &str) -> String {
    let text = one_line(text);
    if text.trim().is_empty() {
        return String::new();
    }
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Markdown for a sentence in which backticks mark code.
pub fn markdown_with_code(text: &str) -> String {
    let text = one_line(text);
    let pieces: Vec<&str> = text.split('`').collect();
    if pieces.len().is_multiple_of(2) || text.contains("``") {
        return markdown(&text);
    }
    let written = pieces.iter().enumerate().map(|(at, piece)| match at % 2 {
        0 => markdown(piece),
        _ => markdown_code(piece),
    });
    written.collect()
}

/// For LaTeX's text mode. The symbols that tierfit itself writes become commands that pdfLaTeX knows.
pub fn latex(text: &str) -> String {
    let text = one_line(text);
    let mut out = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if let Some(symbol) = latex_symbol(c) {
            let _ = write!(out, "\\ensuremath{{{symbol}}}");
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
            '"' => out.push_str("\\textquotedbl{}"),
            '\u{a0}' => out.push('~'),
            // After `\\` or a rule, these would be read as its options.
            '[' | ']' | '*' => out.extend(['{', c, '}']),
            '(' if out.is_empty() => out.push_str("{(}"),
            // Two in a row would be joined into a dash or a quotation mark.
            '-' | '\'' | ',' if chars.peek() == Some(&c) => out.extend([c, '{', '}']),
            _ => out.push(c),
        }
    }
    out
}

/// The command, in LaTeX's math mode, for a character that pdfLaTeX does not read.
pub(super) fn latex_symbol(c: char) -> Option<Cow<'static, str>> {
    const GREEK: &str = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ";
    const NAMES: &str = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi \
        pi rho sigma tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega";
    if c.is_ascii() {
        return None;
    }
    let place = |set: &str| set.chars().position(|member| member == c);
    if let Some(name) = place(GREEK).and_then(|at| NAMES.split(' ').nth(at)) {
        return Some(format!("\\{name} ").into());
    }
    if let Some(digit) = place(SUPERSCRIPTS) {
        return Some(format!("{{}}^{{{digit}}}").into());
    }
    if let Some(digit) = place("₀₁₂₃₄₅₆₇₈₉") {
        return Some(format!("{{}}_{{{digit}}}").into());
    }
    let symbol = match c {
        '−' => "-",
        '⁻' => "{}^{-}",
        '×' => "\\times ",
        '≤' => "\\le ",
        '≥' => "\\ge ",
        '≠' => "\\ne ",
        '≈' => "\\approx ",
        '∞' => "\\infty ",
        '√' => "\\surd ",
        '→' => "\\to ",
        '′' => "{}'",
        _ => return None,
    };
    Some(symbol.into())
}

/// The digits, raised.
pub(super) const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/// A Typst string literal, in which no markup is read.
pub fn typst(text: &str) -> String {
    let text = one_line(text).replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{text}\"")
}

/// For a CSV cell: an apostrophe keeps a spreadsheet from running the text as a formula.
pub fn spreadsheet(text: &str) -> String {
    let text = one_line(text);
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number {
        format!("'{text}")
    } else {
        text.into_owned()
    }
}

/// A file's stem or a link's anchor: letters, digits and hyphens, and never a name that Windows reserves.
pub fn slug(text: &str) -> String {
    const MOST_CHARACTERS: usize = 50;
    let lower = text.to_lowercase();
    let words: Vec<&str> = lower
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let slug: String = words.join("-").chars().take(MOST_CHARACTERS).collect();
    match slug.trim_end_matches(char::is_numeric) {
        _ if slug.is_empty() => "unnamed".into(),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt" => slug + "_",
        _ => slug,
    }
}
