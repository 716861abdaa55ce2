//! Checks whether a fitted model can be believed.
//!
//! 1. `working` stands a linear model in for the fit, whatever its family.
//! 2. `residuals` draws the group effects once from their distribution given the data. If the model
//!    is right, that draw is as good as the true effects: it is normal, and the quantile residuals
//!    around it are independent standard normals. So no check blames a model for its own groups.
//! 3. Each of `checks`, and `influence`, measures one departure and tests it.
//! 4. The [`Ledger`] raises a finding only for a departure that is both clear and large.

mod bend;
mod checks;
mod clusters;
mod influence;
mod ledger;
mod predictors;
mod residuals;
mod statistics;
mod working;

use self::ledger::Ledger;
use self::predictors::Predictor;
use self::residuals::Residuals;
use self::working::{Columns, Linearised};
use crate::fit::Executor;
use crate::inference::{self, Fitted, Nesting, Options};
use crate::results::{Finding, Model};
use crate::spec::{self, Method, StandardErrors};

/// A fitted model, and all that its checks share.
struct Case<'a> {
    fitted: &'a Fitted,
    nesting: Nesting,
    working: Linearised<'a>,
    residuals: Residuals,
    predictors: Vec<Predictor<'a>>,
}

impl Case<'_> {
    /// A sentence that offers robust errors, unless the model has them or would refuse them.
    fn offer_of_robust_errors(&self) -> &'static str {
        let Fitted {
            spec, design, fit, ..
        } = self.fitted;
        let robust = spec::Model {
            standard_errors: StandardErrors::Robust,
            ..spec.clone()
        };
        let applies =
            fit.method != Method::Bayes && inference::check(&robust, design, fit.method).is_ok();
        match applies && spec.standard_errors != StandardErrors::Robust {
            true => " Or use `standard_errors: robust`.",
            false => "",
        }
    }
}

/// Checks a model, adds the outcome to its summary, and gives the new findings.
/// `known` holds the findings so far, which are not repeated.
pub fn diagnose(
    fitted: &Fitted,
    model: &mut Model,
    known: &[Finding],
    keys: &spec::Diagnostics,
    options: &Options,
    executor: &Executor,
) -> Vec<Finding> {
    if fitted.fit.tree.is_some() {
        return Vec::new();
    }
    let mut ledger = Ledger::new(&fitted.id, known, keys);
    match Linearised::of(fitted) {
        Err(obstacle) => ledger.results.obstacle = Some(obstacle.into()),
        Ok(working) => {
            let case = Case {
                fitted,
                nesting: Nesting::of(&fitted.design.matrices),
                residuals: Residuals::draw(fitted, &working, options.seed.with("diagnostics")),
                predictors: predictors::of(&fitted.design),
                working,
            };
            let columns = Columns::of(&case.working, &fitted.design.matrices);
            checks::run(&case, columns.as_ref().ok(), model, &mut ledger);
            match columns {
                Err(obstacle) => ledger.results.obstacle = Some(obstacle.into()),
                Ok(columns) => {
                    influence::check(&case, &columns, model, options, executor, &mut ledger);
                }
            }
        }
    }
    checks::approximation(fitted, executor, &mut ledger);
    model.diagnostics = Some(ledger.results);
    ledger.findings
}
