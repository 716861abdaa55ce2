//! When two spellings are the same name, and the order of the alphabet.

use std::borrow::Cow;
use std::cmp::Reverse;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == '\0'
}

/// Text without what a reader overlooks: outer spaces, the kind of space, the width of letters
/// and digits, and the coding of accents.
pub(super) fn tidy(text: &str) -> Cow<'_, str> {
    /// How far the full-width forms of East Asian keyboards lie from ASCII.
    const WIDE: u32 = 0xFEE0;
    if text.is_ascii() {
        return text.trim_matches(is_padding).into();
    }
    let usual = |c: char| match c {
        '\u{feff}' | '\u{200b}' => None,
        '\u{a0}' | '\u{202f}' => Some(' '),
        '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '－' | '．' => {
            char::from_u32(u32::from(c) - WIDE)
        }
        _ => Some(c),
    };
    let text: String = text.chars().filter_map(usual).nfc().collect();
    text.trim_matches(is_padding).to_owned().into()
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
