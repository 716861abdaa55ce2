//! Refits a linear mixed model without one group, by taking its rows out of the cross-products.

use super::{CrossProducts, Deviance, LeastSquares, Scale};
use crate::Result;
use crate::fit::engine::Problem;
use crate::fit::{Fit, Request};
use crate::spec::Method;

/// While a group's shares of the columns' squares add up to less than this, the columns keep
/// their rank without it, and subtracting it costs no digits.
const LARGEST_SHARE: f64 = 0.5;

/// What the refits share.
pub struct Deletion<'a> {
    problem: &'a Problem<'a>,
    request: &'a Request,
    pooled: LeastSquares,
    products: CrossProducts<'a>,
}

impl<'a> Deletion<'a> {
    /// Passes over the rows of a request that starts from its own optimum.
    pub fn new(problem: &'a Problem<'a>, request: &'a Request) -> Result<Self> {
        let pooled = LeastSquares::new(problem, &problem.matrices.outcome)?;
        Ok(Self {
            problem,
            request,
            products: CrossProducts::new(problem, &pooled.residuals, problem.weights.as_deref()),
            pooled,
        })
    }

    /// The estimates from all the rows, without a likelihood.
    pub fn with_all(&self) -> Result<Fit> {
        self.fit(self.products.clone())
    }

    /// Those without one of a grouping's groups, unless it is too large a part to subtract.
    pub fn without(&self, grouping: usize, group: usize) -> Option<Result<Fit>> {
        let (problem, mut products) = (self.problem, self.products.clone());
        let mut terms = problem.matrices.random.iter();
        let level = problem.terms[terms.position(|term| term.grouping == grouping)?].level;
        // Among so few groups, the others may not identify the variance.
        if problem.layout.levels[level].n_groups <= products.within.nrows() + 1 {
            return None;
        }
        for &row in problem.layout.pairs[level].rows(group) {
            products.remove(problem, row as usize, self.pooled.residuals[row as usize]);
        }
        let kept = products
            .within
            .diagonal()
            .component_div(&self.products.within.diagonal());
        (kept.len() as f64 - kept.sum() < LARGEST_SHARE).then(|| self.fit(products))
    }

    fn fit(&self, products: CrossProducts<'a>) -> Result<Fit> {
        let restricted = self.request.method == Method::Reml;
        let mut deviance = Deviance::new(self.problem, products, restricted, Scale::Profiled);
        let optimum = deviance.minimum(self.request.start.as_ref())?;
        let coefficients = &self.pooled.coefficients + deviance.coefficients();
        Ok(deviance.fit(&optimum, &coefficients, false))
    }
}
