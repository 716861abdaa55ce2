//! Any text, as a spec.

#![no_main]

#[path = "../../tests/spec/laws.rs"]
mod laws;

libfuzzer_sys::fuzz_target!(|text: &str| laws::spec(text));
