//! How the right side of a model becomes columns, for the fitted rows and for any others.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::groups::Groups;
use super::layout::{Constant, Layout, Part};
use super::learnt::keyed_column;
use super::limits::{MAX_COLUMNS, MAX_RANDOM_COLUMNS, check_cells};
use super::periods::Periods;
use super::spline::Spline;
use super::variable::{Values, Variable};
use super::{Grouping, Matrices, RandomTerm, RowWeights, Structure, double_bar, refusals};
use crate::data::Table;
use crate::family::{FamilyChoice, ModelPart};
use crate::formula::{Expr, Terms};
use crate::numeric::Matrix;
use crate::spec::Model;
use crate::{Error, Result};

/// What a model's columns stand for, and how to compute them.
#[derive(Debug, Clone)]
pub struct Recipe {
    /// Every distinct variable of the columns and the offsets.
    pub variables: Vec<Variable>,
    /// The columns of [`Matrices::fixed`]. A smooth's straight part is a term, after the others.
    pub fixed: Layout,
    /// The columns of [`Matrices::other_parts`].
    pub other_parts: BTreeMap<ModelPart, Layout>,
    /// One for each of [`Matrices::groupings`].
    pub groups: Vec<Groups>,
    /// One for each of [`Matrices::random`]: the formula's random terms, and then its smooths.
    pub random: Vec<RandomLayout>,
    family: FamilyChoice,
    pub(super) offsets: Vec<usize>,
    pub(super) exposure: Option<String>,
    is_tree: bool,
}

/// What the columns of a random term stand for.
#[derive(Debug, Clone, PartialEq)]
pub struct RandomLayout {
    /// An index into [`Recipe::groups`].
    pub grouping: usize,
    /// The form of the covariance matrix, which is [`Structure::Shared`] for a smooth.
    pub structure: Structure,
    /// The columns. A smooth has one term, of its one variable.
    pub layout: Layout,
}

/// The variables met so far, with their values in the fitted rows.
struct Learner<'a> {
    frame: &'a Table,
    frequencies: Option<&'a [f64]>,
    numbers: IndexMap<String, usize>,
    variables: Vec<Variable>,
    values: Vec<Values>,
}

impl Learner<'_> {
    fn push(&mut self, (variable, values): (Variable, Values)) -> Result<usize> {
        self.variables.push(variable);
        self.values.push(values);
        check_cells(self.frame.n_rows(), self.variables.len())?;
        Ok(self.variables.len() - 1)
    }

    fn variable(&mut self, expr: &Expr) -> Result<usize> {
        let key = format!("{expr:#}");
        if let Some(&number) = self.numbers.get(&key) {
            return Ok(number);
        }
        let number = self.push(Variable::learn(expr, self.frame, self.frequencies)?)?;
        self.numbers.insert(key, number);
        Ok(number)
    }

    fn terms(&mut self, terms: &Terms) -> Result<Vec<Vec<usize>>> {
        let terms = terms.terms.iter();
        terms
            .map(|term| {
                term.variables
                    .iter()
                    .map(|expr| self.variable(expr))
                    .collect()
            })
            .collect()
    }

    fn layout(&mut self, terms: &Terms, most_columns: usize) -> Result<Layout> {
        let numbered = self.terms(terms)?;
        Layout::new(
            &numbered,
            Constant::of(terms.intercept),
            &self.variables,
            most_columns,
        )
    }

    fn fixed(&mut self, model: &Model, periods: Option<&Periods>) -> Result<Layout> {
        let mut terms = Vec::new();
        if let Some(baseline) = periods.map(Variable::baseline) {
            let values = baseline.values(self.frame)?;
            terms.push(vec![self.push((baseline, values))?]);
        }
        terms.extend(self.terms(&model.formula.fixed)?);
        for smooth in &model.formula.smooths {
            terms.push(vec![self.variable(smooth)?]);
        }
        let constant = match model.family {
            family if family.has_thresholds() => Constant::Thresholds,
            family if family.has_periods() => Constant::None,
            _ => Constant::of(model.formula.fixed.intercept),
        };
        Layout::new(&terms, constant, &self.variables, MAX_COLUMNS)
    }

    fn offset(&mut self, expr: &Expr) -> Result<usize> {
        let number = self.variable(expr)?;
        if self.variables[number].width() > 1 {
            return Err(Error::new(format!(
                "an offset is one number a row, and `{expr}` is not"
            ))
            .spanning(expr.span.clone()));
        }
        Ok(number)
    }

    /// The random terms and the smooths, with their groups.
    fn random(&mut self, model: &Model, recipe: &mut Recipe) -> Result<Vec<Grouping>> {
        let mut terms = Vec::new();
        for term in &model.formula.random {
            if term.correlated {
                terms.push(term.clone());
            } else {
                let layout = self.layout(&term.effects, MAX_COLUMNS)?;
                terms.extend(double_bar::expand(term, &layout, &self.variables));
            }
        }
        let mut groupings = Vec::new();
        for term in &terms {
            let is_same = |groups: &Groups| {
                groups
                    .term
                    .as_ref()
                    .is_some_and(|met| met.contains(&term.group) && term.group.contains(met))
            };
            let grouping = recipe
                .groups
                .iter()
                .position(is_same)
                .unwrap_or(groupings.len());
            if grouping == groupings.len() {
                let (groups, codes) = Groups::learn(&term.group, self.frame)?;
                recipe.groups.push(groups);
                groupings.push(codes);
            }
            let structure = if term.correlated {
                Structure::Correlated
            } else {
                Structure::Independent
            };
            let layout = self.layout(&term.effects, MAX_RANDOM_COLUMNS)?;
            recipe.random.push(RandomLayout {
                grouping,
                structure,
                layout,
            });
        }
        for smooth in &model.formula.smooths {
            let number = self.variable(smooth)?;
            let variable = &self.variables[number];
            let layout = Layout::penalised(
                number,
                &variable.name,
                variable.spline().map_or(0, |spline| spline.n_columns()),
            );
            recipe.random.push(RandomLayout {
                grouping: groupings.len(),
                structure: Structure::Shared,
                layout,
            });
            let groups = Groups::of_smooth(&variable.name);
            groupings.push(groups.code(self.frame)?);
            recipe.groups.push(groups);
        }
        Ok(groupings)
    }
}

impl Recipe {
    /// Learns a model's variables from its rows. The matrices have no outcome yet.
    pub(super) fn learn(
        model: &Model,
        family: FamilyChoice,
        periods: Option<&Periods>,
        frame: &Table,
        frequencies: Option<&[f64]>,
    ) -> Result<(Self, Matrices)> {
        let in_formula = |error: Error| error.about("formula");
        let mut learner = Learner {
            frame,
            frequencies,
            numbers: IndexMap::new(),
            variables: Vec::new(),
            values: Vec::new(),
        };
        let fixed = learner.fixed(model, periods).map_err(in_formula)?;
        let offsets: Result<_> = model
            .formula
            .offsets
            .iter()
            .map(|expr| learner.offset(expr))
            .collect();
        let other_parts = model.other_parts.iter().map(|(&part, formula)| {
            let layout = learner.layout(&formula.fixed, MAX_COLUMNS);
            Ok((part, layout.map_err(|error| error.about(part.key()))?))
        });
        let other_parts = other_parts.collect::<Result<_>>()?;
        let mut recipe = Self {
            variables: Vec::new(),
            fixed,
            other_parts,
            groups: Vec::new(),
            random: Vec::new(),
            family,
            offsets: offsets.map_err(in_formula)?,
            exposure: model.exposure.clone(),
            is_tree: !model.method.has_coefficients(),
        };
        let groupings = learner.random(model, &mut recipe).map_err(in_formula)?;
        recipe.variables = learner.variables;
        let matrices = recipe.assemble(&learner.values, groupings, frame)?;
        let random_layouts = recipe.random.iter().map(|term| &term.layout);
        refusals::check_magnitudes(
            recipe.fixed_layouts().chain(random_layouts),
            &matrices,
            frame,
        )?;
        Ok((recipe, matrices))
    }

    pub(super) fn relearn(&self, frame: &Table, frequencies: Option<&[f64]>) -> Result<Self> {
        let variables: Result<_> = self
            .variables
            .iter()
            .map(|variable| variable.relearn(frame, frequencies))
            .collect();
        Ok(Self {
            variables: variables?,
            ..self.clone()
        })
    }

    /// Codes any rows as the fitted ones were, to predict them. Their outcomes are all 0, and they
    /// have no trials or weights.
    ///
    /// The table may lack the columns of a grouping, whose groups are then unseen, and the columns
    /// of an offset or the exposure, which then counts as 0 or 1.
    pub fn code(&self, table: &Table) -> Result<Matrices> {
        let placed = self
            .random
            .iter()
            .filter(|term| self.groups[term.grouping].can_place(table));
        let layouts = self.fixed_layouts().chain(placed.map(|term| &term.layout));
        let values = self.values(layouts, table)?;
        let groupings: Result<_> = self
            .groups
            .iter()
            .map(|groups| groups.code(table))
            .collect();
        self.assemble(&values, groupings?, table)
    }

    /// The fixed columns in any rows, with other values for each numeric part.
    pub fn fixed_with(
        &self,
        table: &Table,
        change: impl Fn(Part, &[f64]) -> Vec<f64>,
    ) -> Result<Matrix> {
        let mut values = self.values([&self.fixed].into_iter(), table)?;
        let mut seen = std::collections::HashSet::new();
        for &part in self.fixed.columns.iter().flat_map(|column| &column.parts) {
            if let Values::Numbers(columns) = &mut values[part.variable]
                && seen.insert((part.variable, part.index))
            {
                columns[part.index] = change(part, &columns[part.index]).into();
            }
        }
        Ok((self.fixed).fill(&values, table.n_rows()))
    }

    /// The values of the variables that these layouts need, and of the offsets that the table has.
    /// All others are 0.
    pub(super) fn values<'a>(
        &self,
        layouts: impl Iterator<Item = &'a Layout>,
        table: &Table,
    ) -> Result<Vec<Values>> {
        let mut is_needed = vec![false; self.variables.len()];
        for &offset in &self.offsets {
            is_needed[offset] = self.variables[offset]
                .expr
                .columns()
                .iter()
                .all(|name| table.resolve(name).is_ok());
        }
        for &variable in layouts
            .flat_map(|layout| &layout.terms)
            .flat_map(|term| &term.variables)
        {
            is_needed[variable] = true;
        }
        let zeros = std::sync::Arc::new(vec![0.0; table.n_rows()]);
        let values = |(variable, is_needed): (&Variable, bool)| match is_needed {
            true => variable.values(table),
            false => Ok(Values::Numbers(vec![zeros.clone(); variable.width()])),
        };
        self.variables.iter().zip(is_needed).map(values).collect()
    }

    /// Each part with its fixed columns, the mean first.
    pub fn parts(&self) -> impl Iterator<Item = (ModelPart, &Layout)> {
        let others = self
            .other_parts
            .iter()
            .map(|(part, layout)| (*part, layout));
        [(ModelPart::Mean, &self.fixed)].into_iter().chain(others)
    }

    /// The fixed columns of each part.
    pub fn fixed_layouts(&self) -> impl Iterator<Item = &Layout> {
        self.parts().map(|(_, layout)| layout)
    }

    pub(super) fn layouts(&self) -> impl Iterator<Item = &Layout> {
        let random = self.random.iter().map(|term| &term.layout);
        self.fixed_layouts().chain(random)
    }

    /// The variable and the spline of a random term that is a smooth.
    pub(super) fn spline_of(&self, term: &RandomLayout) -> Option<(usize, &Spline)> {
        let mut variables = term.layout.terms.iter().flat_map(|term| &term.variables);
        variables.find_map(|&k| Some((k, self.variables[k].spline()?)))
    }

    fn assemble(
        &self,
        values: &[Values],
        groupings: Vec<Grouping>,
        table: &Table,
    ) -> Result<Matrices> {
        let n_rows = table.n_rows();
        let n_columns = self.layouts().map(|layout| layout.columns.len()).sum();
        check_cells(n_rows, n_columns).map_err(|error| error.about("formula"))?;
        let fill = |layout: &Layout| layout.fill(values, n_rows);
        let random = self.random.iter().map(|term| RandomTerm {
            grouping: term.grouping,
            columns: self.spline_of(term).map_or_else(
                || fill(&term.layout),
                |(k, spline)| spline.columns(values[k].first()),
            ),
            structure: term.structure,
        });
        let factors = self.fixed.terms.iter().filter(|term| {
            self.is_tree
                && matches!(term.variables[..], [only] if self.variables[only].levels().is_some())
        });
        Ok(Matrices {
            family: self.family,
            outcome: vec![0.0; n_rows],
            weights: RowWeights::default(),
            offset: self.offset(values, table)?,
            fixed: fill(&self.fixed),
            factors: factors.map(|term| term.columns.clone()).collect(),
            other_parts: (self.other_parts.iter())
                .map(|(part, layout)| (*part, fill(layout)))
                .collect(),
            groupings,
            random: random.collect(),
        })
    }

    fn offset(&self, values: &[Values], table: &Table) -> Result<Option<Vec<f64>>> {
        let name = self
            .exposure
            .as_ref()
            .filter(|name| table.resolve(name).is_ok());
        let mut total = keyed_column(name, &["exposure"], table, |exposure| {
            exposure.require(
                |amount| amount > 0.0,
                "an exposure must be positive",
                "leave such rows out with a `filter`",
            )
        })?;
        total
            .iter_mut()
            .flatten()
            .for_each(|amount| *amount = libm::log(*amount));
        for &offset in &self.offsets {
            let total = total.get_or_insert_with(|| vec![0.0; table.n_rows()]);
            total
                .iter_mut()
                .zip(values[offset].first())
                .for_each(|(total, offset)| *total += offset);
        }
        Ok(total)
    }
}
