//! Closes the ways in which Tera would print an unknown name as nothing.

use tera::{Kwargs, State, Tera, TeraResult, Value};

/// Replaces the filters that take an undefined value for empty text.
pub(super) fn register(tera: &mut Tera) {
    tera.register_filter("safe", |value: Value, _: Kwargs, _: &State| {
        text(&value).map(|text| Value::safe_string(&text))
    });
    tera.register_filter("str", |value: Value, _: Kwargs, _: &State| text(&value));
    tera.register_filter(
        "join",
        |values: &[Value], arguments: Kwargs, _: &State| -> TeraResult<String> {
            let texts = values.iter().map(text).collect::<TeraResult<Vec<_>>>()?;
            Ok(texts.join(arguments.get("sep")?.unwrap_or("")))
        },
    );
}

fn text(value: &Value) -> TeraResult<String> {
    match value.is_undefined() {
        true => Err(tera::Error::message("this name is not defined")),
        false => Ok(value.to_string()),
    }
}

/// The byte of the first `~` that joins text inside a tag. That operator cannot be replaced.
pub(super) fn first_tilde(template: &str) -> Option<usize> {
    let (mut in_raw, mut at) = (false, 0);
    while let Some(start) = template[at..].find('{') {
        at += start + 1;
        let closing = match template[at..].chars().next() {
            Some('{') if !in_raw => "}}",
            Some('#') if !in_raw => "#}",
            Some('%') => "%}",
            _ => continue,
        };
        let tag = template[at + 1..].split(closing).next().unwrap_or("");
        match tag.trim_matches([' ', '-']) {
            word @ ("raw" | "endraw") => in_raw = word == "raw",
            _ if in_raw => continue,
            _ if closing == "#}" => {}
            _ => {
                let mut quote = None;
                for (offset, c) in tag.char_indices() {
                    match (c, quote) {
                        ('~', None) => return Some(at + 1 + offset),
                        ('"' | '\'' | '`', None) => quote = Some(c),
                        _ if quote == Some(c) => quote = None,
                        _ => {}
                    }
                }
            }
        }
        at += 1 + tag.len();
    }
    None
}
