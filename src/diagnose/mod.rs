//! Checks whether a fitted model can be believed.
//!
//! 1. `working` stands a linear model in for the fit, whatever its family.
//! 2. `residuals` draws the group effects from their distribution given the data. If the model
//!    is right, such a draw is as good as the true effects: it is normal, and the quantile residuals
//!    around it are independent standard normals. So no check blames a model for its own groups.
//! 3. Each of `checks`, and `influence`, measures one departure and tests it, over several `draws`.
//! 4. The [`Ledger`] raises a finding only for a departure that is both clear and large.
//! 5. `advice` tries the usual remedies for each warning, and offers those that clear it.

mod advice;
mod bend;
mod checks;
mod draws;
mod influence;
mod ledger;
mod predictors;
mod residuals;
mod statistics;
mod working;

pub use advice::{Planner, advise};

use self::draws::Draws;
use self::ledger::Ledger;
use self::predictors::Predictor;
use self::working::{Columns, Linearised};
use crate::fit::Executor;
use crate::inference::{Fitted, Nesting, Options};
use crate::results::{Finding, Model};
use crate::spec::{self, StandardErrors};

/// A fitted model, and all that its checks share.
struct Case<'a> {
    fitted: &'a Fitted,
    nesting: Nesting,
    working: Linearised<'a>,
    draws: Draws,
    predictors: Vec<Predictor<'a>>,
}

impl Case<'_> {
    fn has_robust_errors(&self) -> bool {
        self.fitted.spec.standard_errors == StandardErrors::Robust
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
                draws: Draws::of(fitted, &working),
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
