//! Contrasts between an effect's estimates, with allowance for their number.

use super::cells::Cells;
use super::multiplicity::adjust;
use super::question::{Cell, Question};
use crate::estimand::Quantity;
use crate::results::Estimate;
use crate::results::effects::{Adjustment, Row};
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

impl Contrast {
    /// Each cell's weight, and its place in the family.
    fn weights(&self) -> Vec<(f64, usize)> {
        match self {
            Self::Difference(a, b) => vec![(1.0, *a), (-1.0, *b)],
            Self::Named(_, weights) => weights.clone(),
        }
    }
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
        Adjustment::MultivariateT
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
            let weights = contrast.weights();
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
        let exists = |contrast: &&Contrast| {
            let mut weights = contrast.weights().into_iter();
            weights.all(|(_, k)| !cells.is_impossible(&family[k].settings))
        };
        let contrasts: Vec<&Contrast> = (self.contrasts.iter())
            .filter(|it| matches!(it, Contrast::Named(..)) || exists(it))
            .collect();
        let combined: Vec<Quantity> = contrasts.iter().copied().map(combine).collect();
        let mut estimates: Vec<Estimate> = combined
            .iter()
            .map(|quantity| cells.tested(quantity))
            .collect();
        if let Some(adjustment) = self.adjustment {
            adjust(adjustment, cells.estimator, &combined, &mut estimates);
        }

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
        contrasts.into_iter().zip(estimates).map(row).collect()
    }
}
