//! Rows that were never observed: reference grids, and the data with some predictors set.

use indexmap::{IndexMap, IndexSet};

use super::axis::{Axis, Setting, Value};
use crate::data::Table;
use crate::design::{Design, Matrices, Structure};
use crate::fit::{Fit, Groups};
use crate::formula::Expr;
use crate::numeric::{Matrix, Vector};
use crate::spec::{self, FamilyName};
use crate::{Error, Result};

/// The most rows in the grid of one term.
const MOST_CELLS: usize = 100_000;

/// A model's predictors, and the means to code any values of them.
#[derive(Debug)]
pub(crate) struct Grid<'a> {
    pub(crate) design: &'a Design,
    pub(crate) axes: Vec<Axis>,
    /// The axis of the exposure, which is 1 unless it is set, so that counts become rates.
    pub(crate) exposure: Option<usize>,
    /// The axes that the offset depends on.
    pub(crate) offsets: Vec<usize>,
    /// The fitted rows, with only the columns that predictions need.
    base: Table,
}

/// Some of the fitted rows, and how much each counts in an average.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sample {
    pub(crate) rows: Vec<usize>,
    pub(crate) weights: Vec<f64>,
}

impl<'a> Grid<'a> {
    pub(crate) fn new(model: &spec::Model, design: &'a Design) -> Result<Self> {
        let frame = &design.frame;
        let mut names: IndexMap<&str, (&str, bool)> = IndexMap::new();
        for variable in &design.variables {
            let is_factor = |part: &&Expr| {
                ["factor", "as.factor", "ordered", "relevel"]
                    .iter()
                    .any(|name| part.as_call(name).is_some())
            };
            let factors: Vec<&str> = variable
                .expr
                .descendants()
                .filter(is_factor)
                .flat_map(Expr::columns)
                .collect();
            let is_plain_factor =
                variable.levels().is_some() && variable.expr.as_column().is_some();
            for name in variable.expr.columns() {
                names.entry(frame.resolve(name)?).or_insert((name, false)).1 |=
                    is_plain_factor || factors.contains(&name);
            }
        }
        let n_predictors = names.len();
        let mut offsets: IndexSet<usize> = IndexSet::new();
        for name in model
            .formula
            .offsets
            .iter()
            .flat_map(Expr::columns)
            .chain(model.exposure.as_deref())
        {
            let entry = names.entry(frame.resolve(name)?);
            offsets.insert(entry.index());
            entry.or_insert((name, false));
        }
        let frequencies = design.matrices.frequencies.as_deref();
        let axis = |&(name, as_factor): &(&str, bool)| {
            Ok(Axis::new(name, frame.column(name)?, as_factor, frequencies))
        };
        Ok(Self {
            design,
            axes: names.values().map(axis).collect::<Result<_>>()?,
            exposure: (names.len() > n_predictors).then_some(n_predictors),
            offsets: offsets.into_iter().collect(),
            base: frame.only(
                names
                    .keys()
                    .copied()
                    .chain(model.formula.grouping_columns()),
            ),
        })
    }

    /// The axis of this name.
    pub(crate) fn find(&self, name: &str) -> Result<usize> {
        let wanted = self.base.resolve(name).ok();
        let found = self
            .axes
            .iter()
            .position(|axis| wanted.is_some() && self.base.resolve(&axis.name).ok() == wanted);
        found.ok_or_else(|| {
            let error = Error::new(format!("the model has no predictor `{name}`"));
            match self
                .design
                .variables
                .iter()
                .find(|variable| variable.name == name)
            {
                Some(variable) => error.help(format!(
                    "name the column itself: `{}`",
                    variable.expr.columns().join("`, `")
                )),
                None => error.suggest(name, self.axes.iter().map(|axis| &axis.name)),
            }
        })
    }

    /// The axes that some of the design's variables are computed from.
    pub(crate) fn axes_of(&self, variables: &[usize]) -> Vec<usize> {
        let names = variables
            .iter()
            .flat_map(|&k| self.design.variables[k].expr.columns());
        let axes: IndexSet<usize> = names.filter_map(|name| self.find(name).ok()).collect();
        axes.into_iter().collect()
    }

    /// The axes of the fixed terms, in the formula's order.
    pub(crate) fn fixed_axes(&self) -> Vec<usize> {
        let variables: Vec<usize> = self
            .design
            .fixed
            .terms
            .iter()
            .flat_map(|term| term.variables.clone())
            .collect();
        self.axes_of(&variables)
    }

    /// The variables that have a smooth.
    pub(crate) fn smooths(&self) -> Vec<usize> {
        let smooths = self
            .design
            .random
            .iter()
            .filter(|term| term.structure == Structure::Shared);
        smooths
            .flat_map(|term| &term.layout.terms)
            .flat_map(|term| term.variables.clone())
            .collect()
    }

    /// Where each axis is held unless the spec says otherwise.
    pub(crate) fn held(&self) -> Vec<Vec<Setting>> {
        let held = |(k, axis): (usize, &Axis)| {
            if self.exposure == Some(k) {
                vec![axis.number(1.0)]
            } else {
                axis.held()
            }
        };
        self.axes.iter().enumerate().map(held).collect()
    }

    /// These fitted rows, with each axis that `value` speaks of changed. It gets an axis and a position.
    pub(crate) fn code(
        &self,
        rows: &[usize],
        value: impl Fn(usize, usize) -> Option<Value>,
    ) -> Result<Matrices> {
        let mut table = self.base.select(rows);
        for (k, axis) in self.axes.iter().enumerate() {
            let unit = (self.exposure == Some(k)).then_some(Value::Number(1.0));
            if value(k, 0).or(unit).is_some() {
                let values = (0..rows.len()).map(|position| {
                    value(k, position)
                        .or(unit)
                        .unwrap_or(Value::Row(rows[position]))
                });
                table = table.with(self.base.resolve(&axis.name)?, axis.column_of(values));
            }
        }
        // The rows are made up, so neither a line of the data nor a part of the formula is at fault.
        self.design.code(&table).map_err(|error| {
            Error::new(format!(
                "the model cannot be evaluated at these values: {}",
                error.details().message
            ))
            .help("choose other values with `at`")
        })
    }

    /// A sample with some axes set alike in every row. Its weights become the frequencies.
    pub(crate) fn set(&self, sample: &Sample, settings: &[(usize, Value)]) -> Result<Matrices> {
        let rows = self.code(&sample.rows, |axis, _| setting_of(settings, axis))?;
        Ok(Matrices {
            frequencies: Some(sample.weights.clone()),
            ..rows
        })
    }

    /// Every fitted row, counted by its frequency and its trials.
    pub(crate) fn everyone(&self) -> Sample {
        let matrices = &self.design.matrices;
        let trials = |row| {
            if matrices.family.name == FamilyName::Binomial {
                matrices.size(row)
            } else {
                1.0
            }
        };
        let rows: Vec<usize> = (0..matrices.n_rows()).collect();
        Sample {
            weights: rows
                .iter()
                .map(|&row| matrices.frequency(row) * trials(row))
                .collect(),
            rows,
        }
    }

    /// At most `count` rows that stand for all, with these settings: evenly spaced quantiles of the
    /// first linear predictor.
    pub(crate) fn representatives(
        &self,
        fit: &Fit,
        settings: &[(usize, Value)],
        count: usize,
    ) -> Result<Sample> {
        let mut all = self.everyone();
        if all.rows.len() <= count {
            return Ok(all);
        }
        let predictors = fit.predictors(&self.set(&all, settings)?, Groups::Typical);
        all.rows
            .sort_by(|&a, &b| predictors[(0, a)].total_cmp(&predictors[(0, b)]));
        let step = all.weights.iter().sum::<f64>() / count as f64;
        let (mut rows, mut passed) = (Vec::new(), 0.0);
        for &row in &all.rows {
            passed += all.weights[row];
            while (rows.len() as f64 + 0.5) * step < passed {
                rows.push(row);
            }
        }
        Ok(Sample {
            weights: vec![1.0; rows.len()],
            rows,
        })
    }

    /// The fixed columns, each smooth's penalised columns, and the offset, averaged with equal
    /// weights over every combination of each axis's values. A smooth of no `named` axis is left at
    /// its mean, which is zero.
    ///
    /// A term depends on few axes, so only those are crossed for it.
    pub(super) fn average(&self, values: &[Vec<Value>], named: &[usize]) -> Result<Vector> {
        let mut coded: IndexMap<Vec<usize>, Matrices> = IndexMap::new();
        let mut mean = Vec::new();
        let mut add =
            |mut axes: Vec<usize>, is_smooth: bool, pick: &dyn Fn(&Matrices) -> Matrix| {
                let counts = f64::from(!is_smooth || axes.iter().any(|axis| named.contains(axis)));
                axes.retain(|&axis| values[axis].len() > 1);
                if !coded.contains_key(&axes) {
                    coded.insert(axes.clone(), self.crossed(values, &axes)?);
                }
                mean.extend(&(pick(&coded[&axes]).row_mean_tr() * counts));
                Ok::<_, Error>(())
            };
        let smooths = self.smooths();
        for term in &self.design.fixed.terms {
            let is_smooth = term.variables.iter().any(|k| smooths.contains(k));
            add(self.axes_of(&term.variables), is_smooth, &|rows| {
                rows.fixed.columns_range(term.columns.clone()).into()
            })?;
        }
        for (k, smooth) in (self.design.random.len() - smooths.len()..).zip(&smooths) {
            add(self.axes_of(&[*smooth]), true, &|rows| {
                rows.random[k].columns.clone()
            })?;
        }
        let offset = |rows: &Matrices| {
            Matrix::from_fn(rows.n_rows(), 1, |row, _| {
                rows.offset.as_ref().map_or(0.0, |all| all[row])
            })
        };
        add(self.offsets.clone(), false, &offset)?;
        Ok(Vector::from_vec(mean))
    }

    fn crossed(&self, values: &[Vec<Value>], axes: &[usize]) -> Result<Matrices> {
        let sizes: Vec<usize> = axes.iter().map(|&axis| values[axis].len()).collect();
        let count = sizes
            .iter()
            .fold(1usize, |count, size| count.saturating_mul(*size));
        if count > MOST_CELLS {
            let error = Error::new(format!(
                "one term would be averaged over more than {MOST_CELLS} combinations"
            ));
            return Err(error.help("list fewer values under `at`"));
        }
        self.code(&vec![0; count], |axis, position| {
            let index = axes
                .iter()
                .position(|&own| own == axis)
                .map_or(0, |k| combination(&sizes, position)[k]);
            values[axis].get(index).copied()
        })
    }
}

pub(crate) fn setting_of(settings: &[(usize, Value)], axis: usize) -> Option<Value> {
    settings
        .iter()
        .rfind(|(own, _)| *own == axis)
        .map(|(_, value)| *value)
}

/// The index along each of some lists, in their combination with this number. The last runs fastest.
pub(crate) fn combination(sizes: &[usize], mut number: usize) -> Vec<usize> {
    let mut indices = vec![0; sizes.len()];
    for (index, size) in indices.iter_mut().zip(sizes).rev() {
        (*index, number) = (number % size, number / size);
    }
    indices
}
