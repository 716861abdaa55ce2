//! Contrasts between an effect's estimates, with allowance for their number.

use std::f64::consts::SQRT_2;

use rayon::prelude::*;

use super::cells::Cells;
use super::question::{Cell, Question};
use crate::inference::Quantity;
use crate::inference::estimator::percentiles;
use crate::numeric::distributions::{critical_value, range_quantile, range_upper, t_two_sided};
use crate::results::effects::{Adjustment, Row};
use crate::results::{Estimate, finite};
use crate::spec::{self, Combination, Contrasts};
use crate::{Error, Result};

/// The most estimates whose every pair is compared.
const MOST_PAIRED: usize = 50;

/// The contrasts that are made in each family of cells.
#[derive(Default)]
pub(super) struct Plan {
    contrasts: Vec<Contrast>,
    /// The number of the cells' labels that the contrasts run over.
    n_compared: usize,
    /// Absent where there is only one contrast.
    pub(super) adjustment: Option<Adjustment>,
}

enum Contrast {
    /// One cell less another.
    Difference(usize, usize),
    Named(String, Vec<(f64, usize)>),
}

pub(super) fn plan(effect: &spec::Effect, question: &Question<'_>) -> Result<Plan> {
    let Some(wanted) = &effect.contrasts else {
        return Ok(Plan::default());
    };
    let refuse =
        |message: String, help: &str| Err(Error::new(message).help(help).about("contrasts"));
    let keys: Vec<String> = question
        .cells_of(&question.compared)
        .iter()
        .map(|cell| cell.labels.join(", "))
        .collect();
    let count = keys.len();
    if count < 2 {
        return refuse(
            "there is only one estimate, and so nothing to contrast".into(),
            "name a variable with several values, or remove `contrasts`",
        );
    }
    let find = |key: &str| {
        let unspaced = |text: &str| text.replace(", ", ",");
        let found = keys.iter().position(|own| unspaced(own) == unspaced(key));
        found.ok_or_else(|| {
            Error::new(format!("this effect has no estimate `{key}`")).suggest(key, &keys)
        })
    };
    let against = |first: usize| {
        (0..count)
            .filter(move |&other| other != first)
            .map(move |other| Contrast::Difference(other, first))
    };
    let mut contrasts = Vec::new();
    match wanted {
        Contrasts::Pairwise if count > MOST_PAIRED => {
            let message = format!(
                "every pair can be compared among at most {MOST_PAIRED} estimates, and there are {count}"
            );
            return refuse(
                message,
                "use `contrasts: reference`, or move a variable to `by`",
            );
        }
        Contrasts::Pairwise => contrasts.extend(
            (0..count).flat_map(|a| (a + 1..count).map(move |b| Contrast::Difference(a, b))),
        ),
        Contrasts::Reference => contrasts.extend(against(0)),
        Contrasts::Named(named) => {
            for (name, combination) in named {
                let place = |error: Error| error.about(name).about("contrasts");
                match combination {
                    Combination::Against(key) => {
                        contrasts.extend(against(find(key).map_err(place)?))
                    }
                    Combination::Weights(weights) => {
                        if weights.values().any(|weight| !weight.is_finite())
                            || weights.values().all(|&weight| weight == 0.0)
                        {
                            let error = Error::new(format!(
                                "`{name}` needs weights that are numbers, and not all zero"
                            ));
                            return Err(place(error.help(format!(
                                "write, for instance, `{{\"{}\": 1, \"{}\": -1}}`",
                                keys[1], keys[0]
                            ))));
                        }
                        let part = |(key, &weight): (&String, &f64)| {
                            Ok((weight, find(key).map_err(|error| place(error.about(key)))?))
                        };
                        contrasts.push(Contrast::Named(
                            name.clone(),
                            weights.iter().map(part).collect::<Result<_>>()?,
                        ));
                    }
                }
            }
        }
    }
    let adjustment = if *wanted == Contrasts::Pairwise {
        Adjustment::Tukey
    } else {
        Adjustment::Holm
    };
    Ok(Plan {
        adjustment: (contrasts.len() > 1).then_some(adjustment),
        n_compared: question.compared.len(),
        contrasts,
    })
}

impl Plan {
    /// The contrasts of one family, each with its key. `like` says what its quantities are.
    pub(super) fn rows(
        &self,
        cells: &Cells<'_>,
        family: &[Cell],
        quantities: &[&Quantity],
        like: &Row,
    ) -> Vec<(String, Row)> {
        let combine = |contrast: &Contrast| {
            let weights = match contrast {
                Contrast::Difference(a, b) => &[(1.0, *a), (-1.0, *b)][..],
                Contrast::Named(_, weights) => weights,
            };
            let parts = || weights.iter().map(|&(weight, k)| (weight, quantities[k]));
            let spread = |own: &Quantity| own.loadings.norm() + own.draws.norm();
            let (sum, size) = (
                Quantity::sum(parts()),
                parts()
                    .map(|(weight, own)| weight.abs() * spread(own))
                    .sum::<f64>(),
            );
            // What the model's form makes zero, such as a slope's change with a variable that it
            // does not interact with, must not have its rounding error tested.
            let vanishes = spread(&sum) < 1e-6 * size && sum.value.abs() < 1e-6 * size;
            if vanishes {
                sum.map(|_| 0.0, |_| 0.0)
            } else {
                sum
            }
        };
        let combined: Vec<Quantity> = self.contrasts.iter().map(combine).collect();
        let mut estimates: Vec<Estimate> = combined
            .iter()
            .map(|quantity| cells.tested(quantity))
            .collect();
        self.adjust(
            cells.estimator.confidence,
            family.len(),
            &combined,
            &mut estimates,
        );

        let compared = |k: usize| family[k].labels[..self.n_compared].join(", ");
        let levels = |k: usize| {
            family[k]
                .labels
                .iter()
                .cloned()
                .map(Some)
                .collect::<Vec<_>>()
        };
        let row = |(contrast, value): (&Contrast, Estimate)| {
            let (key, row) = match contrast {
                Contrast::Difference(a, b) => (
                    format!("{} - {}", compared(*a), compared(*b)),
                    Row {
                        levels: levels(*a),
                        against: levels(*b),
                        ..like.clone()
                    },
                ),
                Contrast::Named(name, _) => {
                    let mut levels = levels(0);
                    levels[..self.n_compared].fill(None);
                    (
                        name.clone(),
                        Row {
                            levels,
                            name: Some(name.clone()),
                            ..like.clone()
                        },
                    )
                }
            };
            (
                [&[key], &family[0].labels[self.n_compared..]]
                    .concat()
                    .join(", "),
                Row { value, ..row },
            )
        };
        self.contrasts.iter().zip(estimates).map(row).collect()
    }

    /// Only contrasts that have a test belong to the family, so a posterior's are left as they are.
    fn adjust(
        &self,
        confidence: f64,
        n_cells: usize,
        quantities: &[Quantity],
        estimates: &mut [Estimate],
    ) {
        let Some(adjustment) = self.adjustment else {
            return;
        };
        let mut tested: Vec<_> = estimates
            .iter_mut()
            .zip(quantities)
            .filter(|(estimate, _)| estimate.p_value.is_some())
            .collect();
        tested.sort_by(|a, b| {
            a.0.p_value
                .unwrap_or(1.0)
                .total_cmp(&b.0.p_value.unwrap_or(1.0))
        });
        let count = tested.len();
        // The fewest means that have this many pairs: those that cannot be estimated do not count.
        let means = (2..=n_cells)
            .find(|k| k * (k - 1) / 2 >= count)
            .unwrap_or(n_cells);
        tested.par_iter_mut().for_each(|(estimate, quantity)| {
            let (df, std_error) = (
                estimate.df.unwrap_or(f64::INFINITY),
                estimate.std_error.unwrap_or(f64::NAN),
            );
            let critical = match adjustment {
                Adjustment::Tukey => {
                    estimate.p_value = finite(range_upper(
                        SQRT_2 * (quantity.value / std_error).abs(),
                        means,
                        df,
                    ));
                    range_quantile(confidence, means, df) / SQRT_2
                }
                Adjustment::Holm => critical_value(1.0 - (1.0 - confidence) / count as f64, df),
            };
            (estimate.conf_low, estimate.conf_high) = match quantity.draws.is_empty() {
                true => (
                    finite(quantity.value - critical * std_error),
                    finite(quantity.value + critical * std_error),
                ),
                false => percentiles(&quantity.draws, 1.0 - t_two_sided(critical, df)),
            };
        });
        let mut highest: f64 = 0.0;
        for (rank, (estimate, _)) in tested
            .into_iter()
            .enumerate()
            .filter(|_| adjustment == Adjustment::Holm)
        {
            highest = highest
                .max(estimate.p_value.unwrap_or(1.0) * (count - rank) as f64)
                .min(1.0);
            estimate.p_value = Some(highest);
        }
    }
}
