//! The sixth-order Laplace expansion for one random intercept (Raudenbush, Yang and Yosef 2000).
//!
//! With `v` a group's conditional variance and `hₖ` the `k`-th derivative of its log-density at the
//! mode, its Laplace likelihood is multiplied by `1 + h₄ v² / 8 + h₆ v³ / 48 + 5 h₃² v³ / 24`.

use super::gradient::Direct;
use super::modes::Modes;
use crate::spec::Link;

/// Adds the expansion's derivatives to Laplace's, and gives what it adds to the log-likelihood.
pub(super) fn correct(modes: &mut Modes<'_>, direct: &mut Direct) -> f64 {
    let (problem, root) = (modes.outcomes.problem, modes.roots.levels[0][(0, 0)]);
    let link = problem.matrices.family.link;
    // The third to seventh derivatives are the second times a polynomial in the mean.
    let higher = |row: usize| {
        let mean = link.mean_of(modes.predictors[row]);
        let (w, tilt) = if link == Link::Logit {
            (mean * (1.0 - mean), 1.0 - 2.0 * mean)
        } else {
            (0.0, 1.0)
        };
        let factors = [
            tilt,
            1.0 - 6.0 * w,
            tilt * (1.0 - 12.0 * w),
            1.0 - 30.0 * w + 120.0 * w * w,
            tilt * (1.0 - 60.0 * w + 360.0 * w * w),
        ];
        factors.map(|factor| factor * modes.second[row])
    };
    let mut sum = 0.0;
    for (group, inverse) in modes.system.inverse.iter_mut().enumerate() {
        let rows = || {
            problem.layout.pairs[0]
                .rows(group)
                .iter()
                .map(|&row| row as usize)
        };
        let [h3, h4, _, h6, _] = rows().map(higher).fold([0.0; 5], |sums, own| {
            std::array::from_fn(|k| sums[k] + own[k])
        });
        let v = root * root * *inverse;
        let (square, cube) = (h4 / 8.0, h6 / 48.0 + 5.0 * h3 * h3 / 24.0);
        let factor = 1.0 + v * v * (square + v * cube);
        sum += factor.ln();
        for row in rows() {
            let [_, l4, l5, _, l7] = higher(row);
            direct.by_argument[row] -=
                v * v * (l5 / 8.0 + v * (l7 / 48.0 + 10.0 * h3 * l4 / 24.0)) / factor;
        }
        let by_variance = -v * (2.0 * square + 3.0 * v * cube) / factor;
        direct.by_root[0][(0, 0)] += by_variance * 2.0 * root * *inverse;
        *inverse -= 2.0 * by_variance * v * *inverse;
    }
    sum
}
