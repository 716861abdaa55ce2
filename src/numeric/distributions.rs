//! Tail probabilities and quantiles of the distributions that tests and intervals use.
//!
//! None panics: an argument outside its domain gives NaN. Infinite degrees of freedom give the
//! limiting distribution.

use std::f64::consts::{PI, SQRT_2};

use cdflib::special::{dinvnr, dt1, try_beta_inc, try_gamma_inc, try_gamma_inc_inv};

/// Past this many degrees of freedom, t and F equal their limits to the last digit that matters.
const LIMITING_DF: f64 = 1e12;

/// The standard normal density.
pub fn normal_density(z: f64) -> f64 {
    (-0.5 * z * z).exp() / (2.0 * PI).sqrt()
}

/// `P(Z ≤ z)` for a standard normal.
pub fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

/// The `z` with `P(Z ≤ z) = p`.
pub fn normal_quantile(p: f64) -> f64 {
    match p {
        0.0 => f64::NEG_INFINITY,
        1.0 => f64::INFINITY,
        p if p > 0.0 && p < 1.0 => dinvnr(p, 1.0 - p),
        _ => f64::NAN,
    }
}

/// `P(|T| > |t|)` for Student's t.
pub fn t_two_sided(t: f64, df: f64) -> f64 {
    if df > LIMITING_DF {
        return 2.0 * normal_cdf(-t.abs());
    }
    f_upper(t * t, 1.0, df)
}

/// The `t` with `P(T ≤ t) = p`.
pub fn t_quantile(p: f64, df: f64) -> f64 {
    if df > LIMITING_DF || p == 0.0 || p == 0.5 || p == 1.0 {
        return normal_quantile(p);
    }
    if !(p > 0.0 && p < 1.0 && df > 0.0) {
        return f64::NAN;
    }
    let tails = 2.0 * p.min(1.0 - p);
    let guess = dt1(p, 1.0 - p, df.max(1.0)).abs();
    positive_root(|t| t_two_sided(t, df), tails, guess).copysign(p - 0.5)
}

/// The multiple of a standard error that gives a two-sided interval of this confidence.
pub fn critical_value(confidence: f64, df: f64) -> f64 {
    t_quantile(0.5 + 0.5 * confidence, df)
}

/// `P(X > x)` for a chi-squared.
pub fn chi_squared_upper(x: f64, df: f64) -> f64 {
    match x {
        _ if x.is_nan() || !(df > 0.0 && df.is_finite()) => f64::NAN,
        ..=0.0 => 1.0,
        f64::INFINITY => 0.0,
        _ => try_gamma_inc(0.5 * df, 0.5 * x).map_or(f64::NAN, |(_, upper)| upper),
    }
}

/// The `x` with `P(X ≤ x) = p` for a chi-squared.
pub fn chi_squared_quantile(p: f64, df: f64) -> f64 {
    match p {
        _ if !((0.0..=1.0).contains(&p) && df > 0.0 && df.is_finite()) => f64::NAN,
        1.0 => f64::INFINITY,
        _ => try_gamma_inc_inv(0.5 * df, -1.0, p, 1.0 - p).map_or(f64::NAN, |(x, _)| 2.0 * x),
    }
}

/// `P(F > f)`.
pub fn f_upper(f: f64, numerator_df: f64, denominator_df: f64) -> f64 {
    if denominator_df > LIMITING_DF {
        return chi_squared_upper(f * numerator_df, numerator_df);
    }
    let scaled = f * numerator_df;
    match scaled {
        _ if scaled.is_nan() || !(numerator_df > 0.0 && denominator_df > 0.0) => f64::NAN,
        ..=0.0 => 1.0,
        f64::INFINITY => 0.0,
        _ => {
            let total = scaled + denominator_df;
            let (x, y) = (denominator_df / total, scaled / total);
            try_beta_inc(0.5 * denominator_df, 0.5 * numerator_df, x, y)
                .map_or(f64::NAN, |(lower, _)| lower)
        }
    }
}

/// `P(Q > q)` for the studentised range of `means` normals, as Tukey's adjustment needs.
pub fn range_upper(q: f64, means: usize, df: f64) -> f64 {
    if means < 2 {
        return f64::NAN;
    }
    studentised_upper(|w| normal_range_upper(w, means), q, df)
}

/// `P(W / s > q)`, given the tail of `W`, where `s` is an estimate of its unit with `df` degrees of
/// freedom.
pub(super) fn studentised_upper(upper: impl Fn(f64) -> f64, q: f64, df: f64) -> f64 {
    if q.is_nan() || df.is_nan() || df <= 0.0 {
        return f64::NAN;
    }
    if df > 1e7 {
        return upper(q);
    }
    // The trapezoid rule over u = log(s), where df·s² is chi-squared: the integrand is smooth and
    // dies away at both ends, so the rule converges geometrically.
    let spread = (2.0 * df).sqrt().recip();
    let step = (0.5 * spread).min(0.1);
    let low = -(10.0 * spread + 40.0 / df) - 0.5 * (q * q / df).ln_1p().min(100.0);
    let (mut tail, mut total) = (0.0, 0.0);
    for k in (low / step) as i64..=(10.0 * spread / step) as i64 {
        let u = k as f64 * step;
        let weight = (df * (u - 0.5 * (2.0 * u).exp_m1())).exp();
        if weight > 0.0 {
            tail += weight * upper(q * u.exp());
            total += weight;
        }
    }
    tail / total
}

/// The `q` with `P(Q ≤ q) = p` for the studentised range.
pub fn range_quantile(p: f64, means: usize, df: f64) -> f64 {
    positive_root(|q| range_upper(q, means, df), 1.0 - p, 3.5)
}

/// `P(range > w)` for standard normals: given that the largest is `z`, some other is below `z − w`.
fn normal_range_upper(w: f64, means: usize) -> f64 {
    const STEP: f64 = 0.2;
    if w <= 0.0 {
        return 1.0;
    }
    let others = means as f64 - 1.0;
    let at = |k: i32| {
        let z = 0.5 * w.min(60.0) + STEP * f64::from(k);
        let (below, far_below) = (normal_cdf(z), normal_cdf(z - w));
        let some_far = -(others * (-far_below / below).ln_1p()).exp_m1();
        normal_density(z) * below.powf(others) * some_far
    };
    (means as f64 * STEP * (-45..=45).map(at).sum::<f64>()).min(1.0)
}

/// The positive `x` at which a falling tail probability equals `target`, by false position
/// (the Illinois rule) on logarithmic scales, where such tails are nearly straight.
pub(super) fn positive_root(tail: impl Fn(f64) -> f64, target: f64, guess: f64) -> f64 {
    let gap = |u: f64| (tail(u.exp()).max(f64::MIN_POSITIVE) / target).ln();
    let mut a = guess.max(1e-8).ln();
    let mut at_a = gap(a);
    let mut step = 0.01f64.copysign(at_a);
    let (mut b, mut at_b) = (a + step, gap(a + step));
    while at_a * at_b > 0.0 && b.abs() < 700.0 {
        step *= 3.0;
        (a, at_a) = (b, at_b);
        (b, at_b) = (b + step, gap(b + step));
    }
    if !(at_a * at_b).is_finite() {
        return f64::NAN;
    }
    for _ in 0..100 {
        if at_a * at_b > 0.0 || at_b.abs() < 1e-15 || (b - a).abs() < 1e-14 {
            break;
        }
        let next = b - at_b * (b - a) / (at_b - at_a);
        let at_next = gap(next);
        (a, at_a) = if at_next * at_b < 0.0 {
            (b, at_b)
        } else {
            (a, 0.5 * at_a)
        };
        (b, at_b) = (next, at_next);
    }
    b.exp()
}
