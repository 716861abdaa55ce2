//! When two spellings are the same name, and the order of the alphabet.

use std::borrow::Cow;
use std::cmp::Reverse;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Text without what cannot be seen: outer spaces, the kind of space, and the coding of accents.
pub(super) fn tidy(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.trim().into();
    }
    let visible = text
        .chars()
        .filter(|c| !matches!(c, '\u{feff}' | '\u{200b}'));
    let spaced = visible.map(|c| {
        if matches!(c, '\u{a0}' | '\u{202f}') {
            ' '
        } else {
            c
        }
    });
    spaced.nfc().collect::<String>().trim().to_owned().into()
}

/// The form in which a header matches a name, whatever its letter case.
pub(super) fn folded(name: &str) -> String {
    if name.is_ascii() {
        return name.trim().to_ascii_lowercase();
    }
    tidy(name).nfkc().flat_map(char::to_lowercase).collect()
}

/// Sorts by letter, then by accent, then small letters before capitals, as R does in English.
pub(super) fn alphabetical_key(text: &str) -> (String, String, Reverse<String>) {
    if text.is_ascii() {
        return (
            text.to_ascii_lowercase(),
            String::new(),
            Reverse(text.into()),
        );
    }
    let accented: String = text.to_lowercase().nfd().collect();
    let bare = accented.chars().filter(|&c| !is_combining_mark(c));
    (bare.collect(), accented, Reverse(text.into()))
}
