//! Several draws of the group effects, and one verdict from them all.
//!
//! In a right model a test gives a uniform p-value in any one draw. The median of several varies
//! less than one does, so it passes a small threshold no more often, and depends less on the luck
//! of the draw. The draws do not follow the spec's `seed`, so neither does any finding.

use super::checklist::Departure;
use super::projection::Projection;
use super::residuals::Residuals;
use crate::inference::Fitted;
use crate::numeric::{Seed, parallel};

const MOST_DRAWS: usize = 21;
/// The most observations in all the draws together. With so many, one draw is much like another.
const MOST_OBSERVATIONS: f64 = 100_000.0;

/// An odd number of draws.
pub(super) struct Draws(Vec<Residuals>);

impl Draws {
    pub(super) fn of(fitted: &Fitted, working: &Projection<'_>) -> Self {
        let affordable = (MOST_OBSERVATIONS / fitted.design.matrices.n_obs()) as usize;
        let count = match working.terms.is_empty() {
            true => 1,
            false => affordable.min(MOST_DRAWS).saturating_sub(1) | 1,
        };
        let seed = |draw: usize| Seed::new(0).with(&("diagnostics", draw as u64));
        Self(parallel::map(0..count, |draw| {
            Residuals::draw(fitted, working, seed(draw))
        }))
    }

    /// The draw that the figures show.
    pub(super) fn first(&self) -> &Residuals {
        &self.0[0]
    }

    /// Something of each draw.
    pub(super) fn each<'a, T: Send>(
        &'a self,
        of: impl Fn(&'a Residuals) -> T + Send + Sync,
    ) -> Vec<T> {
        parallel::map(0..self.0.len(), |draw| of(&self.0[draw]))
    }

    /// A departure, as [`Departure::median`] pools it.
    pub(super) fn test<T: Send>(
        &self,
        test: impl Fn(&Residuals) -> Option<Departure<T>> + Send + Sync,
    ) -> Option<Departure<T>> {
        Departure::median(self.each(test).into_iter().flatten().collect())
    }
}
