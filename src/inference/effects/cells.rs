//! The quantities of one cell of an effect.

use super::question::Question;
use crate::Result;
use crate::design::{Matrices, Structure};
use crate::fit::State;
use crate::inference::axis::Value;
use crate::inference::grid::{Sample, setting_of};
use crate::inference::{Estimator, Fitted, Quantity, response};
use crate::results::effects::{EffectKind, Row};
use crate::results::{Estimate, Meaning, Variable};
use crate::spec::{Averaging, FamilyName};

/// The step of a derivative, in standard deviations of its variable.
const STEP: f64 = 1e-4;

/// Gives the quantities at any values of an effect's variables.
pub(super) struct Cells<'a> {
    pub(super) question: &'a Question<'a>,
    pub(super) fitted: &'a Fitted,
    pub(super) estimator: &'a Estimator<'a>,
    /// What each of a cell's quantities is.
    pub(super) outputs: Vec<Output>,
}

/// One of the quantities that every cell has.
pub(super) struct Output {
    /// For a marginal effect, what changes.
    change: Option<String>,
    /// Its category, and what it is the effect of.
    pub(super) row: Row,
}

impl Output {
    /// The key in the results, given that of the cell or the contrast.
    pub(super) fn key(&self, own: &str, question: &Question<'_>) -> String {
        let unnamed = question
            .targets
            .first()
            .map_or("overall", |&axis| &question.grid.axes[axis].name);
        let own = if own.is_empty() && self.change.is_none() {
            unnamed
        } else {
            own
        };
        let parts = [
            self.change.as_deref(),
            Some(own).filter(|own| !own.is_empty()),
            self.row.category.as_deref(),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// The words that tell it from a cell's other quantities.
    pub(super) fn labels(&self) -> Vec<String> {
        self.change
            .iter()
            .chain(&self.row.category)
            .cloned()
            .collect()
    }
}

impl<'a> Cells<'a> {
    pub(super) fn new(
        question: &'a Question<'a>,
        fitted: &'a Fitted,
        estimator: &'a Estimator<'a>,
    ) -> Self {
        let design = &fitted.design;
        let categories = match question.uses_rows() && design.matrices.family.n_categories > 0 {
            true => design
                .response
                .categories
                .iter()
                .map(|name| Some(name.as_str()))
                .collect(),
            false => design.equations(),
        };
        let mut changes = Vec::new();
        for &target in question
            .targets
            .iter()
            .filter(|_| question.kind == EffectKind::Marginal)
        {
            let name = &question.grid.axes[target].name;
            let of = |level: Option<&String>| {
                let variable = Variable {
                    name: name.clone(),
                    columns: vec![name.clone()],
                    level: level.cloned(),
                    ..Variable::default()
                };
                Some(Meaning {
                    term: name.clone(),
                    equation: None,
                    variables: vec![variable],
                })
            };
            match question.values[target]
                .split_first()
                .filter(|_| question.is_discrete(target))
            {
                Some((_, others)) => changes.extend(others.iter().map(|level| {
                    (
                        Some(format!("{name}{}", level.label)),
                        of(Some(&level.label)),
                    )
                })),
                None => changes.push((Some(name.clone()), of(None))),
            }
        }
        if question.kind != EffectKind::Marginal {
            changes.push((None, None));
        }
        let outputs = changes.iter().flat_map(|(change, of)| {
            categories.iter().map(|category| Output {
                change: change.clone(),
                row: Row {
                    category: category.map(String::from),
                    of: of.clone(),
                    ..Row::default()
                },
            })
        });
        Self {
            question,
            fitted,
            estimator,
            outputs: outputs.collect(),
        }
    }

    /// One quantity for each output. Predictions are averaged over the sample.
    pub(super) fn at(&self, cell: &[(usize, Value)], sample: &Sample) -> Result<Vec<Quantity>> {
        let question = self.question;
        let single = question
            .stated
            .iter()
            .filter(|&&axis| question.values[axis].len() == 1);
        let settings: Vec<_> = single
            .map(|&axis| (axis, question.values[axis][0].value))
            .chain(cell.iter().copied())
            .collect();
        match question.kind {
            EffectKind::Predict => Ok(self.predictions(&question.grid.set(sample, &settings)?)),
            EffectKind::Marginal => {
                let each = question
                    .targets
                    .iter()
                    .map(|&target| self.marginal(target, &settings, sample));
                Ok(each.collect::<Result<Vec<_>>>()?.concat())
            }
            _ => self.on_grid(&settings),
        }
    }

    /// Means or slopes on the link scale, one for each equation.
    fn on_grid(&self, settings: &[(usize, Value)]) -> Result<Vec<Quantity>> {
        let (question, fit) = (self.question, &self.fitted.fit);
        let average = |shift: Option<(usize, f64)>| {
            let values_of = |axis: usize| {
                let own = setting_of(settings, axis).map_or_else(
                    || {
                        question.values[axis]
                            .iter()
                            .map(|each| each.value)
                            .collect()
                    },
                    |value| vec![value],
                );
                own.into_iter()
                    .map(|value| self.shifted(axis, value, shift))
                    .collect()
            };
            let values: Vec<_> = (0..question.values.len()).map(values_of).collect();
            question.grid.average(&values, &question.named())
        };
        let mean = match question.targets.first() {
            None => average(None)?,
            Some(&target) => {
                let step = self.step(target);
                (average(Some((target, step)))? - average(Some((target, -step)))?) / (2.0 * step)
            }
        };
        let (design, centre) = (&self.fitted.design, &self.estimator.centre);
        let (columns, rest) = mean.as_slice().split_at(design.fixed.columns.len());
        let offset = rest[rest.len() - 1];
        let equation = |k: usize| {
            let place = |own: &[f64]| {
                let mut all = vec![0.0; self.outputs.len() * own.len()];
                all[k * own.len()..][..own.len()].copy_from_slice(own);
                all
            };
            let mut weights = place(columns);
            // An ordinal model's latent scale has its zero at the mean of the thresholds.
            if self.fitted.spec.family == FamilyName::Ordinal && question.targets.is_empty() {
                weights.resize(fit.states.len(), -1.0 / fit.parameters.len() as f64);
            }
            if !centre.smooths.is_empty() {
                weights.resize(centre.flat().len() - centre.smooths.len(), 0.0);
                let mut rest = rest;
                for smooth in design
                    .random
                    .iter()
                    .filter(|term| term.structure == Structure::Shared)
                {
                    weights.extend(
                        rest.split_off(..smooth.layout.columns.len())
                            .into_iter()
                            .flat_map(place),
                    );
                }
            }
            self.estimator
                .linear(&weights)
                .map(|value| value + offset, |_| 1.0)
        };
        Ok((0..self.outputs.len()).map(equation).collect())
    }

    fn predictions(&self, rows: &Matrices) -> Vec<Quantity> {
        response::predictions(
            self.estimator,
            &self.fitted.fit,
            rows,
            self.question.averaging == Averaging::Average,
        )
    }

    /// The mean derivative by a number, or the mean difference of each level from the first.
    fn marginal(
        &self,
        target: usize,
        settings: &[(usize, Value)],
        sample: &Sample,
    ) -> Result<Vec<Quantity>> {
        let grid = &self.question.grid;
        let difference = |new: &[Quantity], old: &[Quantity], scale: f64| -> Vec<_> {
            new.iter()
                .zip(old)
                .map(|(new, old)| Quantity::sum([(scale, new), (-scale, old)]))
                .collect()
        };
        if self.question.is_discrete(target) {
            let at = |value| {
                Ok(self.predictions(&grid.set(sample, &[settings, &[(target, value)]].concat())?))
            };
            let each = self.question.values[target]
                .iter()
                .map(|level| at(level.value))
                .collect::<Result<Vec<_>>>()?;
            return Ok(each
                .iter()
                .skip(1)
                .flat_map(|level| difference(level, &each[0], 1.0))
                .collect());
        }
        let step = self.step(target);
        let moved = |step: f64| {
            let rows = grid.code(&sample.rows, |axis, position| {
                let own = (axis == target).then(|| Value::Row(sample.rows[position]));
                Some(self.shifted(
                    axis,
                    setting_of(settings, axis).or(own)?,
                    Some((target, step)),
                ))
            });
            rows.map(|rows| {
                self.predictions(&Matrices {
                    frequencies: Some(sample.weights.clone()),
                    ..rows
                })
            })
        };
        Ok(difference(&moved(step)?, &moved(-step)?, 0.5 / step))
    }

    /// A power of two, so that adding it to a value rounds nothing away.
    fn step(&self, axis: usize) -> f64 {
        let deviation = self.question.grid.axes[axis]
            .numbers
            .map_or(1.0, |(moments, _)| moments.deviation);
        (STEP * if deviation > 0.0 { deviation } else { 1.0 })
            .log2()
            .floor()
            .exp2()
    }

    fn shifted(&self, axis: usize, value: Value, shift: Option<(usize, f64)>) -> Value {
        match shift {
            Some((target, step)) if target == axis => {
                Value::Number(self.question.grid.axes[axis].numeric(value) + step)
            }
            _ => value,
        }
    }

    /// A cell's own estimate. That a mean or a prediction is zero is no hypothesis, so it has no test.
    pub(super) fn estimate(&self, quantity: &Quantity) -> Estimate {
        match self.question.kind {
            EffectKind::Predict => {
                response::estimate(self.estimator, self.fitted.spec.link, quantity)
            }
            EffectKind::Means => self
                .estimator
                .estimate_through(quantity, quantity, |value| value),
            _ => self.tested(quantity),
        }
    }

    /// A slope or a difference. On the outcome's scale an infinite coefficient leaves it finite,
    /// but with no standard error.
    pub(super) fn tested(&self, quantity: &Quantity) -> Estimate {
        match self.estimator.state(quantity) {
            State::Infinite if self.question.uses_rows() => response::limit(quantity),
            _ => self.estimator.estimate(quantity),
        }
    }
}
