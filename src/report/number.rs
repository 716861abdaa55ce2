//! Numbers as a journal prints them: a true minus sign, no `−0.00`, and nothing small shown as zero.

use super::escape::SUPERSCRIPTS;

/// Past this many decimals, a number is written with a power of ten.
const MOST_DECIMALS: usize = 6;

/// From this size on, a number is written with a power of ten.
const LARGEST_IN_FULL: f64 = 1e12;

/// How a table or a sentence writes its numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Style {
    /// The decimals of an amount. Small amounts get more.
    pub digits: usize,
    /// Whether amounts get more decimals to show two digits of their standard error.
    pub adaptive: bool,
    /// The p-values under which an estimate gets one star, two stars and so on.
    pub stars: Vec<f64>,
    /// Whether a p-value is written `0.032`, and not `.032`.
    pub zero_before_p: bool,
    /// Whether a correlation or a share is written `0.32`, and not `.32`.
    pub zero_before_proportion: bool,
    /// Whether a heading that is a statistic's symbol, such as SE or p, is in italics.
    pub italic_symbols: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            digits: 2,
            adaptive: true,
            stars: vec![0.05, 0.01, 0.001],
            zero_before_p: false,
            zero_before_proportion: true,
            italic_symbols: false,
        }
    }
}

impl Style {
    /// An amount on its own.
    pub fn amount(&self, value: f64) -> String {
        self.amount_beside(value, value)
    }

    /// An amount with the decimals that show two digits of `yardstick`, such as its standard error.
    pub fn amount_beside(&self, value: f64, yardstick: f64) -> String {
        let wanted = if self.adaptive {
            self.digits.max(decimals_for(yardstick, 2))
        } else {
            self.digits
        };
        // What is a millionth of its own uncertainty is rounding error around a true zero.
        let negligible = yardstick.is_finite() && value.abs() < 1e-6 * yardstick.abs();
        let value = if negligible { 0.0 } else { value };
        let decimals = if value.abs() < 0.5 * 0.1_f64.powi(wanted as i32) {
            wanted.max(decimals_for(value, 1))
        } else {
            wanted
        };
        let most = MOST_DECIMALS.max(self.digits);
        if decimals > most && value != 0.0 && value.abs() < 1e-3 {
            scientific(value)
        } else {
            fixed(value, decimals.min(most))
        }
    }

    /// A correlation, a probability or a share, to three decimals.
    pub fn proportion(&self, value: f64) -> String {
        let text = match value {
            _ if value > 0.0 && value < 0.0005 => "<0.001".into(),
            _ => fixed(value, 3),
        };
        without_zero_unless(self.zero_before_proportion, text)
    }

    /// A p-value, with the decimals that keep it on its own side of each star's threshold.
    pub fn p_value(&self, p: f64) -> String {
        let misleads = |text: &str| {
            let shown: f64 = text.parse().unwrap_or(p);
            self.stars.iter().any(|&at| (p < at) != (shown < at))
        };
        let text = match p {
            _ if p < 0.001 => "<0.001".into(),
            _ if p > 0.999 => ">0.999".into(),
            _ => (3..MOST_DECIMALS)
                .map(|decimals| fixed(p, decimals))
                .find(|text| !misleads(text))
                .unwrap_or_else(|| fixed((p * 1e6).floor() / 1e6, MOST_DECIMALS)),
        };
        without_zero_unless(self.zero_before_p, text)
    }

    /// A p-value in a sentence: `p = .032` or `p < .001`, with spaces that do not break.
    pub fn p_clause(&self, p: f64) -> String {
        let text = self.p_value(p);
        match text.split_at_checked(1) {
            Some((sign @ ("<" | ">"), rest)) => format!("p\u{a0}{sign}\u{a0}{rest}"),
            _ => format!("p\u{a0}=\u{a0}{text}"),
        }
    }

    /// How many stars a p-value earns.
    pub fn star_count(&self, p: f64) -> usize {
        self.stars.iter().filter(|&&under| p < under).count()
    }

    /// What the stars mean.
    pub fn star_legend(&self) -> String {
        let mut thresholds = self.stars.clone();
        thresholds.sort_by(|a, b| b.total_cmp(a));
        let entries = thresholds.iter().zip(1..).map(|(under, stars)| {
            let under = fixed(*under, 2.max(decimals_in(*under)));
            let under = without_zero_unless(self.zero_before_p, under);
            format!("{} p < {under}", "*".repeat(stars))
        });
        entries.collect::<Vec<_>>().join(", ") + "."
    }
}

/// An amount in the default style.
pub fn amount(value: f64) -> String {
    Style::default().amount(value)
}

/// A number with this many decimals.
pub fn fixed(value: f64, decimals: usize) -> String {
    let size = match value.abs() {
        _ if value.is_nan() => return "—".into(),
        f64::INFINITY => "∞".into(),
        size if size >= LARGEST_IN_FULL => return scientific(value),
        size if size >= 9999.5 => with_commas(&format!("{size:.decimals$}")),
        size => format!("{size:.decimals$}"),
    };
    let is_zero = size.chars().all(|c| matches!(c, '0' | '.'));
    if value < 0.0 && !is_zero {
        format!("−{size}")
    } else {
        size
    }
}

/// A count, with commas between the thousands.
pub fn count(n: usize) -> String {
    with_commas(&n.to_string())
}

/// A count and its noun: `1 row`, `7,185 rows`.
pub fn counted(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(n), if n == 1 { "" } else { "s" })
}

/// A share as a percentage with no needless decimals: `95%`, `97.5%`.
pub fn percent(share: f64) -> String {
    let value = (share * 1e4).round() / 1e2;
    format!("{}%", fixed(value, decimals_in(value)))
}

/// A number with as few decimals as it needs, up to six: `2`, `0.25`.
pub fn short(value: f64) -> String {
    match decimals_for(value, 1) {
        decimals if decimals > MOST_DECIMALS => scientific(value),
        _ => fixed(value, decimals_in(value)),
    }
}

/// Three significant digits and a power of ten.
pub(super) fn scientific(value: f64) -> String {
    let text = format!("{value:.2e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let raise = |c: char| match c.to_digit(10) {
        Some(digit) => SUPERSCRIPTS.chars().nth(digit as usize).unwrap_or(c),
        None => '⁻',
    };
    let exponent: String = exponent.chars().map(raise).collect();
    format!("{}×10{exponent}", mantissa.replace('-', "−"))
}

/// The decimals that show this many significant digits.
pub(super) fn decimals_for(value: f64, significant: usize) -> usize {
    if value == 0.0 || !value.is_finite() {
        return 0;
    }
    // The exponent is read after rounding, so that 0.0996 counts as 0.10.
    let text = format!("{value:.*e}", significant - 1);
    let exponent: i64 = text
        .rsplit('e')
        .next()
        .map_or(0, |e| e.parse().unwrap_or(0));
    (significant as i64 - 1 - exponent).max(0) as usize
}

fn decimals_in(value: f64) -> usize {
    let text = format!("{value:.MOST_DECIMALS$}");
    let decimals = text.trim_end_matches('0').split_once('.');
    decimals.map_or(0, |(_, decimals)| decimals.len())
}

fn with_commas(digits: &str) -> String {
    let whole = digits.find('.').unwrap_or(digits.len());
    let mut out = String::new();
    for (at, c) in digits.char_indices() {
        if at > 0 && at < whole && (whole - at).is_multiple_of(3) {
            out.push(',');
        }
        out.push(c);
    }
    out
}

fn without_zero_unless(keep: bool, text: String) -> String {
    let below_one = text.trim_start_matches(['−', '<', '>']).starts_with("0.");
    if below_one && !keep {
        text.replacen("0.", ".", 1)
    } else {
        text
    }
}
