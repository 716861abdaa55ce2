use proptest::prelude::*;
use tierfit::internals::report::number::{Style, amount, count, fixed, percent};

use crate::seeded;

fn read_back(text: &str) -> f64 {
    let plain = |c: char| match "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|raised| raised == c)
    {
        Some(digit) => char::from(b'0' + digit as u8),
        None if c == '−' || c == '⁻' => '-',
        None => c,
    };
    text.replace("×10", "e")
        .replace(',', "")
        .chars()
        .map(plain)
        .collect::<String>()
        .parse()
        .unwrap()
}

#[test]
fn numbers_read_as_in_a_journal() {
    let style = Style::default();
    assert_eq!(amount(-10.467), "−10.47");
    assert_eq!(amount(0.00042), "0.00042");
    assert_eq!(amount(3.2e-9), "3.20×10⁻⁹");
    assert_eq!(fixed(-0.001, 2), "0.00");
    assert_eq!(fixed(-1234567.891, 1), "−1,234,567.9");
    assert_eq!(count(7185), "7,185");
    assert_eq!(percent(0.975), "97.5%");
    assert_eq!(style.proportion(0.062), "0.062");
    assert_eq!(style.amount_beside(1.23456, 0.0042), "1.2346");
    assert_eq!(style.p_value(1e-9), "<.001");
    assert_eq!(style.p_value(0.0321), ".032");
    assert_eq!(style.p_value(0.04996), ".04996");
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn an_amount_keeps_its_sign_and_two_digits(mantissa in -9.99..9.99_f64, exponent in -30..30) {
        let value = mantissa * 10_f64.powi(exponent);
        let text = amount(value);
        prop_assert!(!text.contains('-'));
        prop_assert!((read_back(&text) - value).abs() <= 0.0501 * value.abs(), "{value} as {text}");
    }

    #[test]
    fn a_p_value_agrees_with_its_stars(p in prop_oneof![0.001..0.999_f64, 0.0495..0.0505, 0.0095..0.0105]) {
        let style = Style::default();
        prop_assert_eq!(style.star_count(read_back(&style.p_value(p))), style.star_count(p));
    }
}
