//! Users' text in an equation that GitHub renders, with MathJax.
//!
//! MathJax has none of LaTeX's `\text…` symbols, and whether it reads `\_` inside `\text` depends on
//! how it is set up. So each symbol that needs a command stands outside, in math mode.

/// GitHub refuses an equation in which the name of a forbidden command occurs. These could be words.
const FORBIDDEN: [&str; 4] = ["phantom", "unicode", "operatorname", "colorbox"];

pub(super) fn text(text: &str) -> String {
    let (mut out, mut is_open) = (String::new(), false);
    for (at, c) in text.char_indices() {
        let symbol = match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => Some(format!("\\{c}")),
            '\\' => Some("{\\backslash}".into()),
            '^' => Some("\\hat{\\;}".into()),
            '~' => Some("{\\sim}".into()),
            '<' => Some("{\\lt}".into()),
            '>' => Some("{\\gt}".into()),
            _ => None,
        };
        if symbol.is_some() == is_open {
            out += if is_open { "}" } else { "\\text{" };
            is_open = !is_open;
        }
        match symbol {
            Some(symbol) => out += &symbol,
            None => out.push(c),
        }
        if FORBIDDEN.iter().any(|word| text[at..].starts_with(word)) {
            out += "}\\text{";
        }
    }
    if is_open || out.is_empty() {
        out += if is_open { "}" } else { "{}" };
    }
    out
}
