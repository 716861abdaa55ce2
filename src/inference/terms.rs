//! The Type III test of each term.
//!
//! A term's hypothesis is stated in cell means, so the coding of factors cannot change it: contrasts
//! between the levels of its own factors, averaged with equal weights over the levels of all other
//! factors, with all other numeric variables at zero.

use indexmap::IndexMap;

use super::algebra::{eigen, orthonormalise};
use super::{Estimator, Fitted};
use crate::design::{ColumnLayout, Design, Part, TermLayout};
use crate::fit::{Fit, State};
use crate::numeric::Matrix;
use crate::results::{JointTest, Term};

pub(super) fn tests(fitted: &Fitted, estimator: &Estimator<'_>) -> IndexMap<String, Term> {
    let design = &fitted.design;
    // A smooth's fixed column is only its straight part.
    let is_smooth = |term: &TermLayout| {
        design
            .groups
            .iter()
            .any(|groups| groups.is_smooth() && groups.name == term.label)
    };
    let entry = |term: &TermLayout| {
        let test = if estimator.is_posterior() || is_smooth(term) {
            JointTest::default()
        } else {
            test(fitted, estimator, term)
        };
        let variables = term
            .variables
            .iter()
            .map(|&k| design.variables[k].name.clone())
            .collect();
        (
            term.label.clone(),
            Term {
                test,
                vif: None,
                variables,
            },
        )
    };
    design
        .fixed
        .terms
        .iter()
        .filter(|term| !term.variables.is_empty())
        .map(entry)
        .collect()
}

fn test(fitted: &Fitted, estimator: &Estimator<'_>, term: &TermLayout) -> JointTest {
    let (design, fit) = (&fitted.design, &fitted.fit);
    let own = hypothesis(design, term);
    let is_contained = own
        .row_iter()
        .enumerate()
        .any(|(k, row)| !term.columns.contains(&k) && row.amax() > 1e-12);
    let equations = design.equations().len();
    let mut weights = Matrix::identity(equations, equations).kronecker(&own);
    if is_contained {
        weights = estimable_part(fit, weights);
    }
    let quantities: Vec<_> = weights
        .column_iter()
        .map(|column| estimator.linear(column.as_slice()))
        .collect();
    let is_infinite = |k: usize| fit.states[k] == State::Infinite && weights.row(k).amax() > 1e-12;
    let test = estimator.joint_test(&quantities);
    match (0..weights.nrows()).any(is_infinite) {
        true => JointTest {
            df: quantities.len(),
            ..JointTest::default()
        },
        false => test,
    }
}

/// One column for each combination of the fixed columns that the term says is zero.
fn hypothesis(design: &Design, term: &TermLayout) -> Matrix {
    let columns = &design.fixed.columns;
    let n_levels = |part: &Part| {
        design.variables[part.variable]
            .levels()
            .map(<[String]>::len)
    };
    let numbers = |column: &ColumnLayout| -> Vec<Part> {
        column
            .parts
            .iter()
            .filter(|part| n_levels(part).is_none())
            .copied()
            .collect()
    };
    // A factor that stands in for the intercept is still tested for differences between its levels.
    let is_contrast =
        |part: &Part| part.contrast || (term.variables.len() == 1 && n_levels(part).is_some());
    let tested = columns[term.columns.clone()].iter().filter(|own| {
        !own.parts
            .iter()
            .any(|part| is_contrast(part) && part.index == 0)
    });
    let tested: Vec<&ColumnLayout> = tested.collect();
    let weight = |column: &ColumnLayout, own: &ColumnLayout| {
        let has = |part: &Part| {
            column
                .parts
                .iter()
                .any(|other| other.variable == part.variable)
        };
        if !own.parts.iter().filter(|part| is_contrast(part)).all(has)
            || numbers(column) != numbers(own)
        {
            return 0.0;
        }
        let factors = column
            .parts
            .iter()
            .filter_map(|part| Some((part, n_levels(part)?)));
        let share = |(part, n_levels): (&Part, usize)| match own
            .parts
            .iter()
            .find(|own| own.variable == part.variable)
        {
            Some(own) if is_contrast(own) => helmert(own.index, part.index),
            Some(own) => f64::from(own.index == part.index),
            None => 1.0 / n_levels as f64,
        };
        factors.map(share).product()
    };
    Matrix::from_fn(columns.len(), tested.len(), |row, k| {
        weight(&columns[row], tested[k])
    })
}

/// The weight of a level in the orthonormal contrast of level `k` with all those before it.
fn helmert(k: usize, level: usize) -> f64 {
    let weight = match level.cmp(&k) {
        std::cmp::Ordering::Less => -1.0,
        std::cmp::Ordering::Equal => k as f64,
        std::cmp::Ordering::Greater => 0.0,
    };
    weight / ((k * (k + 1)) as f64).sqrt()
}

/// The combinations of these columns that no empty cell keeps from being estimated.
fn estimable_part(fit: &Fit, weights: Matrix) -> Matrix {
    let spots: Vec<_> = fit
        .blind_spots
        .iter()
        .filter(|spot| spot.state == State::Aliased)
        .collect();
    if spots.is_empty() {
        return weights;
    }
    let overlap = |k: usize, spot: usize| {
        let products = weights
            .column(k)
            .into_iter()
            .zip(&spots[spot].direction)
            .map(|(a, b)| a * b);
        let sum: f64 = products.clone().sum();
        if sum.abs() > 1e-6 * products.map(f64::abs).sum::<f64>() {
            sum
        } else {
            0.0
        }
    };
    let seen = orthonormalise(&Matrix::from_fn(weights.ncols(), spots.len(), overlap)).0;
    let (values, axes) = eigen(&(&seen * seen.transpose()));
    let unseen: Vec<usize> = (0..values.len()).filter(|&k| values[k] < 0.5).collect();
    weights * axes.select_columns(&unseen)
}
