//! Elementary functions without branches or tables, so that loops over them use vector
//! instructions. They give the same bits on every processor.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

/// Runs `work` with the widest vector instructions that this processor has. Only what is inlined
/// into it gains, so mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// `eˣ`, with `x` held between ±700.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // Adding this rounds to a whole number, which then sits in the low bits.
    const SHIFT: f64 = 6_755_399_441_055_744.0;
    const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() & !0xf_ffff);
    const LN_2_LOW: f64 = (LN_2 - LN_2_HIGH) + 2.319_046_813_846_299_6e-17;
    const SERIES: [f64; 14] = {
        let (mut terms, mut k) = ([1.0; 14], 1);
        while k < 14 {
            terms[k] = terms[k - 1] / k as f64;
            k += 1;
        }
        terms
    };
    let x = x.clamp(-700.0, 700.0);
    let shifted = x * LOG2_E + SHIFT;
    let power = shifted - SHIFT;
    let rest = (x - power * LN_2_HIGH) - power * LN_2_LOW;
    polynomial(&SERIES, rest) * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

/// `log(1 + x)`, for `x` from 0 to 1.
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    const SERIES: [f64; 10] = {
        let (mut terms, mut k) = ([0.0; 10], 0);
        while k < 10 {
            terms[k] = 2.0 / (2 * k + 1) as f64;
            k += 1;
        }
        terms
    };
    // log y = 2 artanh((y − 1) / (y + 1)), for y = 1 + x or half of it.
    let halved = f64::from(x > SQRT_2 - 1.0);
    let ratio = (x - halved) / (2.0 + x + halved);
    halved * LN_2 + ratio * polynomial(&SERIES, ratio * ratio)
}

/// Sums the even and the odd powers apart, so that the two chains overlap.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: &[f64; N], x: f64) -> f64 {
    let square = x * x;
    let (mut even, mut odd) = (coefficients[N - 2], coefficients[N - 1]);
    for k in (0..N / 2 - 1).rev() {
        even = even * square + coefficients[2 * k];
        odd = odd * square + coefficients[2 * k + 1];
    }
    even + x * odd
}
