//! One file a check. Each states the size from which its departure matters.

mod approximation;
mod calibration;
mod collinearity;
mod counts;
mod curvature;
mod labels;
mod normality;
mod outliers;
mod variance;

pub(super) use approximation::approximation;

use super::Case;
use super::ledger::Ledger;
use super::working::Columns;
use crate::inference::{normal_quantiles, scatter};
use crate::results::Model;
use crate::spec::FamilyName;

/// Runs the checks that suit the model. Those that need the columns stand aside without them.
pub(super) fn run(
    case: &Case<'_>,
    columns: Option<&Columns>,
    model: &mut Model,
    ledger: &mut Ledger<'_>,
) {
    if let Some(columns) = columns {
        curvature::check(case, columns, ledger);
    }
    let (matrices, residuals) = (&case.fitted.design.matrices, case.draws.first());
    let family = matrices.family.name;
    let has_trials = matrices
        .sizes
        .as_ref()
        .is_some_and(|sizes| sizes.iter().any(|&trials| trials > 1.0));
    match family {
        FamilyName::Gaussian | FamilyName::Gamma => {
            variance::check(case, ledger);
            normality::of_residuals(case, ledger);
            outliers::check(case, ledger);
        }
        FamilyName::Poisson | FamilyName::NegativeBinomial => {
            counts::dispersion(case, ledger);
            counts::zeros(case, ledger);
            outliers::check(case, ledger);
        }
        FamilyName::Binomial if has_trials => {
            counts::dispersion(case, ledger);
            calibration::check(case, columns, ledger);
            outliers::check(case, ledger);
        }
        _ => calibration::check(case, columns, ledger),
    }
    normality::of_groups(case, ledger);
    labels::check(case, ledger);
    if let Some(columns) = columns {
        collinearity::check(case, columns, model, ledger);
    }
    // A normal outcome's own residuals are shown with the model.
    if family != FamilyName::Gaussian {
        let details = &mut ledger.results.details;
        details.residuals = scatter(residuals.against(|row| residuals.predictors[(0, row)]));
        details.quantiles = normal_quantiles(residuals.values.iter().map(|&value| (value, 1.0)));
    }
}
