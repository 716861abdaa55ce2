//! Any bytes, as a data file. Their length chooses the steps.

#![no_main]

#[path = "../../tests/data/laws.rs"]
mod laws;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    laws::file(bytes, laws::KEYS[bytes.len() % laws::KEYS.len()]);
});
