//! Any text, as a formula and as an expression.

#![no_main]

#[path = "../../tests/formula/laws.rs"]
mod laws;

libfuzzer_sys::fuzz_target!(|text: &str| {
    laws::formula(text);
    laws::expression(text);
});
