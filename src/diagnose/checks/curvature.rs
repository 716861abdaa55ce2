//! Whether the outcome bends along a predictor: a score test of two kinks, at its thirds.
//!
//! The group effects are integrated out, so they cannot absorb a bend along a group-level predictor.

use crate::diagnose::Case;
use crate::diagnose::ledger::{Departure, Ledger};
use crate::diagnose::predictors::{Predictor, Values, thirds};
use crate::diagnose::working::{Columns, Reduced, inverse_root};
use crate::inference::{scatter, terms_of};
use crate::numeric::dense::{column, cross, dot};
use crate::numeric::distributions::{chi_squared_upper, f_upper};
use crate::numeric::orthogonal::Orthogonal;
use crate::numeric::{Matrix, Vector};
use crate::results::diagnostics::Along;
use crate::results::{Code, Severity};
use crate::spec::{CheckName, FamilyName, Link};

/// The root mean square of the missed curve: on the link scale, or in unexplained deviations.
const LARGE: f64 = 0.15;
const MOST_SHOWN: usize = 6;

pub(super) fn check(case: &Case<'_>, columns: &Columns, ledger: &mut Ledger<'_>) {
    if !ledger.wants(CheckName::Curvature) {
        return;
    }
    let design = &case.fitted.design;
    let test = |predictor: &'_ Predictor<'_>| {
        let Values::Numbers(values) = predictor.values else {
            return None;
        };
        let (size, p_value) = score_test(case, columns, values)?;
        let variable = &design.variables[predictor.term.variables[0]];
        Some(Departure {
            about: predictor.term.label.clone(),
            size,
            p_value,
            detail: variable,
        })
    };
    let mut tested: Vec<_> = case
        .predictors
        .iter()
        .filter_map(|predictor| Some((predictor, test(predictor)?)))
        .collect();
    tested.sort_by(|a, b| a.1.p_value.total_cmp(&b.1.p_value));
    ledger.results.details.along = tested
        .iter()
        .take(MOST_SHOWN)
        .filter_map(|(predictor, _)| along(case, predictor))
        .collect();

    let Some(found) = Departure::worst(tested.into_iter().map(|(_, found)| found)) else {
        return;
    };
    let (variable, unit) = (
        found.detail,
        match design.matrices.family.link {
            Link::Identity => "of the unexplained deviation",
            _ => "on the link scale",
        },
    );
    let remedy = match variable.expr.as_call("s") {
        Some(_) => "Give the smooth more knots with `k`.".into(),
        None => format!(
            "Write `s({0:#})` or a `poly()` of it, or transform it.",
            variable.operand
        ),
    };
    let message = format!(
        "The outcome bends along `{}` in a way that the model misses, typically by {:.2} {unit}. The model then \
         overstates that effect in some ranges and understates it in others, and predictions with it. {remedy}",
        found.about, found.size
    );
    let remark = (Code::Curvature, Severity::Warning, message);
    ledger.enter(
        CheckName::Curvature,
        &found,
        found.exceeds(LARGE).then_some(remark),
    );
}

/// What kinks at the thirds add to the model's own columns, as orthogonal columns.
fn kinks(case: &Case<'_>, values: &[f64], columns: &Columns) -> Option<Matrix> {
    let (knots, n) = (thirds(values, &case.residuals.rows)?, values.len());
    let all = Matrix::from_fn(n, 2, |row, k| (values[row] - knots[k]).max(0.0));
    let matrices = &case.fitted.design.matrices;
    let counted = Matrix::from_fn(n, 2, |row, k| matrices.frequency(row) * all[(row, k)]);
    let own = &all - &columns.basis * (cross(&columns.basis, &counted) / matrices.n_obs());
    let new: Vec<usize> = (0..2)
        .filter(|&k| own.column(k).norm() > 1e-6 * all.column(k).norm())
        .collect();
    let added = (!new.is_empty()).then(|| Orthogonal::new(own.select_columns(&new), None, 1e-6))?;
    Some(added.basis)
}

/// The size of the curve that kinks in a predictor would add, and its p-value.
fn score_test(case: &Case<'_>, columns: &Columns, values: &[f64]) -> Option<(f64, f64)> {
    let added = &kinks(case, values, columns)?;
    let (working, matrices) = (&case.working, &case.fitted.design.matrices);
    let (weights, reduced) = (&working.weights, Reduced::new(working, added));
    let shared = &columns.whitener * columns.reduced.information(&reduced, weights);
    let own = reduced.information(&reduced, weights);
    let total_weight: f64 = weights.iter().sum();
    // What a smooth has already taken up leaves no information, and cannot be tested.
    let whitener = inverse_root(&(&own - shared.tr_mul(&shared)), 1e-6 * total_weight);
    let scores = &whitener
        * (&reduced.scores - shared.tr_mul(&(&columns.whitener * &columns.reduced.scores)));
    let df = (&whitener * (&own - shared.tr_mul(&shared)) * &whitener)
        .trace()
        .round();
    if df < 1.0 {
        return None;
    }

    let coefficients = &whitener * &scores;
    let curve = added
        * Matrix::from_column_slice(added.ncols(), working.n_equations, coefficients.as_slice());
    let squares = curve.transpose().map(|value| value * value);
    let unit = match matrices.family.link {
        Link::Identity => (matrices.n_obs() / total_weight + working.group_variance()).sqrt(),
        _ => 1.0,
    };
    let size = (dot(squares.as_slice(), weights) / total_weight).sqrt() / unit;

    let (statistic, inflation) = (
        scores.norm_squared(),
        inflation(case, &reduced, &coefficients),
    );
    let p_value = match residual_df(case, values).filter(|&all| all > statistic.max(df)) {
        // A missed curve inflates the variance that it is tested against. F takes it out again.
        Some(all) => f_upper(
            statistic / df / ((all - statistic) / (all - df)) / inflation,
            df,
            all - df,
        ),
        None => chi_squared_upper(statistic / inflation, df),
    };
    Some((size, p_value))
}

/// The degrees of freedom of the variance that judges a predictor, where that is simple: the
/// groups' for a predictor of whole groups, and the residuals' in least squares.
fn residual_df(case: &Case<'_>, values: &[f64]) -> Option<f64> {
    let (matrices, nesting) = (&case.fitted.design.matrices, &case.nesting);
    if matrices.random.is_empty() {
        let df = matrices.n_obs() - case.fitted.fit.rank() as f64;
        return (matrices.family.name == FamilyName::Gaussian).then_some(df);
    }
    let grouping = nesting
        .constant_within(matrices, &[values])
        .filter(|_| case.working.n_equations == 1)?;
    let is_between = |k: &usize| {
        let own = nesting.constant_within(matrices, &[column(&matrices.fixed, *k)]);
        own.is_some_and(|own| own == grouping || nesting.outer[grouping].contains(&own))
    };
    Some(
        nesting.n_groups(grouping) as f64
            - (0..matrices.fixed.ncols()).filter(is_between).count() as f64,
    )
}

/// How much more the scores vary around the curve than the model says, where the curve has its
/// leverage. Dividing by it keeps overdispersion and unequal variance from passing for a bend.
fn inflation(case: &Case<'_>, reduced: &Reduced, coefficients: &Vector) -> f64 {
    let (working, matrices) = (&case.working, &case.fitted.design.matrices);
    let curve = &reduced.cells * coefficients;
    let (mut seen, mut implied) = (0.0, 0.0);
    for (cell, (&bend, &weight)) in curve.iter().zip(&working.weights).enumerate() {
        let count = matrices.frequency(cell / working.n_equations);
        seen += (bend * (working.scores[cell] - weight * bend)).powi(2) / count;
        implied += bend * bend * weight;
    }
    (seen / implied).max(1.0)
}

/// The residuals along a predictor; or, along a group-level one, the groups' effects.
fn along(case: &Case<'_>, predictor: &Predictor<'_>) -> Option<Along> {
    let (design, residuals) = (&case.fitted.design, &case.residuals);
    let Values::Numbers(straight) = predictor.values else {
        return None;
    };
    // A polynomial's first column and a smooth's are rescaled, so the data give the axis.
    let operand = &design.variables[predictor.term.variables[0]].operand;
    let written = operand
        .as_column()
        .and_then(|name| design.frame.column(name).ok()?.numbers());
    let values = written
        .as_ref()
        .map_or(straight, |values| values.as_slice());
    let grouping = case.nesting.constant_within(&design.matrices, &[straight]);
    let points = match grouping.and_then(|grouping| terms_of(&design.matrices, grouping).next()) {
        Some(term) => {
            let term = &case.working.terms[term];
            let mut points = vec![(f64::NAN, f64::NAN); term.modes.len() / term.width];
            for (&group, &value) in term.codes.iter().zip(values) {
                points[group as usize] = (
                    value,
                    residuals.effects[term.range.start + group as usize * term.width],
                );
            }
            points
        }
        None => residuals.against(|row| values[row]),
    };
    Some(Along {
        term: operand.to_string(),
        grouping: grouping.map(|grouping| design.groups[grouping].name.clone()),
        scatter: scatter(&points),
    })
}
