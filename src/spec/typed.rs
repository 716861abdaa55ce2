//! Reads YAML into typed values, and words its faults for a statistician.

use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer};

use super::Source;
use crate::{Error, Result};

/// Reads an optional key's text as it is written, so that `null` can name a model or a level.
/// Use it as `#[serde(default, deserialize_with = "as_written")]`.
pub fn as_written<'de, D: Deserializer<'de>>(
    input: D,
) -> std::result::Result<Option<String>, D::Error> {
    String::deserialize(input).map(Some)
}

/// Reads one of a fixed set of words, such as a family's name, from outside a spec.
pub fn choice<T: DeserializeOwned>(word: &str) -> Result<T> {
    let input = serde::de::value::StrDeserializer::<serde::de::value::Error>::new(word);
    T::deserialize(input).map_err(|error| {
        let message = error.to_string();
        Error::new("there is no such choice").suggest(word, word_and_choices(&message).1)
    })
}

pub(super) fn read<T: DeserializeOwned>(source: &Source) -> Result<T> {
    serde_yaml::from_str(source.text()).map_err(|error| {
        let message = error.to_string();
        let message = message
            .rsplit_once(" at line ")
            .map_or(&*message, |parts| parts.0);
        let byte = error.location().map_or(0, |location| location.index());
        reword(message).at(source.place_at(byte))
    })
}

/// Serde gives its faults only as sentences: `PATH: unknown field `x`, expected one of `a`, `b``.
fn reword(message: &str) -> Error {
    let after = |start: &str| message.split_once(start).map(|parts| parts.1);
    let key = match message.split_once(": ") {
        Some((path, _)) if !path.starts_with("invalid ") => {
            format!("`{}`", path.rsplit('.').next().unwrap_or(path))
        }
        _ => "a spec".to_owned(),
    };
    if let Some(rest) = after("unknown field `") {
        let (word, choices) = word_and_choices(rest);
        let error = Error::new(format!("unknown key `{word}`"));
        return match word {
            "<<" => error.help("share a model's keys with `extends`"),
            _ if word.contains(')') => {
                error.help("inside `{…}`, put a value that holds a comma in single quotes")
            }
            _ => error.suggest(word, choices),
        };
    }
    if let Some(rest) = after("unknown variant `") {
        let (word, choices) = word_and_choices(rest);
        return Error::new(format!("{key} cannot be `{word}`")).suggest(word, choices);
    }
    if let Some(name) = after("missing field ") {
        let error = Error::new(format!("{key} needs the key {name}"));
        return match name {
            "`data`" | "`models`" => error.help("`tierfit init DATA` writes a first spec"),
            _ => error,
        };
    }
    let mismatch = after("invalid type: ").or_else(|| after("invalid value: "));
    match mismatch.and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((found, wanted)) => {
            let error = Error::new(format!(
                "{key} must be {}, not {}",
                plain(wanted),
                plain(found)
            ));
            match (wanted, found) {
                ("a string", "map" | "sequence") => error.help("put the value in single quotes"),
                ("a sequence", _) => error.help("write a list in square brackets: `[a, b]`"),
                (_, _) if found.starts_with("string") && wanted.contains(" keys") => error
                    .help("each key is indented under its parent, and has a space after its colon"),
                _ => error,
            }
        }
        None => Error::new(message.split_once(": ").map_or(message, |parts| parts.1)),
    }
}

fn word_and_choices(rest: &str) -> (&str, impl Iterator<Item = &str>) {
    let (word, choices) = rest
        .rsplit_once("`, expected")
        .or_else(|| rest.rsplit_once("`, there"))
        .unwrap_or((rest, ""));
    (word, choices.split('`').skip(1).step_by(2))
}

/// Puts the name of a type, or of a value found, in everyday words.
fn plain(name: &str) -> String {
    let kinds = ["string ", "integer ", "floating point ", "boolean "];
    if let Some(value) = kinds.iter().find_map(|kind| name.strip_prefix(kind)) {
        return format!(
            "`{}`",
            value
                .split(" as ")
                .next()
                .unwrap_or(value)
                .trim_matches(['"', '`'])
        );
    }
    match name {
        "a string" => "text",
        "a boolean" => "`true` or `false`",
        "f64" => "a number",
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number that is not negative",
        "a sequence" | "sequence" => "a list",
        "unit value" => "empty",
        "a map" | "map" => "a set of `key: value` pairs",
        _ if name.starts_with("struct ") => "a set of `key: value` pairs",
        _ => name,
    }
    .to_owned()
}
