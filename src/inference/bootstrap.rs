//! The parameters of a model's bootstrap refits.

use super::Fitted;
use crate::Result;
use crate::fit::{Executor, Parameters};
use crate::numeric::{Matrix, Seed};
use crate::replicate::{self, Bootstrap};

/// The refits behind an interval, unless the spec gives a number.
pub(super) const DEFAULT_REPLICATES: usize = 1000;

/// The parameters of this many refits, less the few that fail: one column a refit.
pub(super) fn replicates(
    fitted: &Fitted,
    count: usize,
    seed: Seed,
    executor: &Executor,
) -> Result<Matrix> {
    if fitted.fit.exact.is_some() {
        let error = crate::Error::new(
            "the model fits its rows without error, so a bootstrap has nothing to draw",
        );
        return Err(error
            .help("use intervals of another kind, and see the finding that the model then has"));
    }
    let bootstrap = Bootstrap {
        models: vec![(&fitted.request, &fitted.fit)],
        count,
        seed: seed.with(&("bootstrap", fitted.spec.formula.to_string())),
        statistics_name: "parameters",
        statistics: |refits| Parameters::of(&refits[0]).flat(),
    };
    let attempts = replicate::run(&bootstrap, executor)?;
    let refits = replicate::successes(attempts, "refits of the bootstrap").map_err(|error| {
        error.help(
            "the model is too rich for its data: simplify it, or use intervals of another kind",
        )
    })?;
    Ok(Matrix::from_vec(
        refits[0].len(),
        refits.len(),
        refits.concat(),
    ))
}
