//! Whether counts vary as their family says, and have as many zeros.

use crate::diagnose::Case;
use crate::diagnose::ledger::{Departure, Ledger};
use crate::family::Outcome;
use crate::numeric::dense::{column, dot};
use crate::numeric::distributions::{chi_squared_upper, normal_cdf};
use crate::results::{Code, Severity};
use crate::spec::{CheckName, FamilyName};

/// Variances of the quantile residuals from which standard errors are clearly wrong.
const TOO_WIDE: f64 = 2.0;
const TOO_NARROW: f64 = 0.6;
/// The share of the counts that should be positive and are zero.
const MANY_ZEROS: f64 = 0.05;

pub(super) fn dispersion(case: &Case<'_>, ledger: &mut Ledger<'_>) {
    let (fit, values) = (&case.fitted.fit, &case.residuals.values);
    if fit.dispersion.is_some() {
        return;
    }
    let (squares, df) = (dot(values, values), (values.len() - fit.rank()) as f64);
    let upper = chi_squared_upper(squares, df);
    let found = Departure {
        about: String::new(),
        size: squares / df,
        p_value: 2.0 * upper.min(1.0 - upper),
        detail: (),
    };
    // The summary has already tested a Poisson or a binomial model, by Pearson's statistic.
    let remark = if ledger.has(Code::Overdispersion) || found.exceeds(TOO_WIDE) {
        let message = format!(
            "The quantile residuals have a variance of {:.1}, where the model implies 1. Standard errors are then \
             too small, and p-values with them. Look for a missing predictor or grouping.{}",
            found.size,
            case.offer_of_robust_errors()
        );
        Some((Code::Overdispersion, Severity::Warning, message))
    } else if found.is_clear() && found.size <= TOO_NARROW {
        let message = format!(
            "The outcome varies less than the model allows: the quantile residuals have a variance of {:.2}, not 1. \
             Standard errors are then larger than they need be. In a Poisson or binomial model, `overdispersion: true` estimates the scale.",
            found.size
        );
        Some((Code::Underdispersion, Severity::Note, message))
    } else {
        None
    };
    ledger.enter(CheckName::Dispersion, &found, remark);
}

pub(super) fn zeros(case: &Case<'_>, ledger: &mut Ledger<'_>) {
    let (fit, matrices, residuals) = (
        &case.fitted.fit,
        &case.fitted.design.matrices,
        &case.residuals,
    );
    if fit.dispersion.is_some() {
        return;
    }
    let family = matrices.family.build();
    let (mut observed, mut expected, mut variance) = (0.0, 0.0, 0.0);
    for &row in &residuals.rows {
        let zero = Outcome {
            value: 0.0,
            size: 1.0,
        };
        let chance = family
            .log_density(zero, column(&residuals.predictors, row), &fit.parameters)
            .exp();
        observed += f64::from(matrices.outcome[row] == 0.0);
        expected += chance;
        variance += chance * (1.0 - chance);
    }
    let n = residuals.rows.len() as f64;
    let found = Departure {
        about: String::new(),
        size: (observed - expected) / (n - expected),
        // The half and the one keep a zero or two from counting where almost none are expected.
        p_value: normal_cdf((expected + 0.5 - observed) / (variance + 1.0).sqrt()),
        detail: (),
    };
    let remedy = match (matrices.family.name, matrices.family.zero_inflated) {
        (FamilyName::Poisson, false) if ledger.has(Code::Overdispersion) => {
            "Try `family: negative_binomial` first, which expects more zeros; if they remain, add `zero_inflation: ~ 1`."
        }
        (_, false) => "Add `zero_inflation: ~ 1`.",
        (_, true) => "Add predictors to `zero_inflation`.",
    };
    let message = format!(
        "{:.0}% of the counts are zero, where the model expects {:.0}%. Its rates then mix whether there is any count \
         with how large it is, and its standard errors are too small. {remedy}",
        100.0 * observed / n,
        100.0 * expected / n
    );
    let remark = (Code::ExcessZeros, Severity::Warning, message);
    ledger.enter(
        CheckName::Zeros,
        &found,
        found.exceeds(MANY_ZEROS).then_some(remark),
    );
}
