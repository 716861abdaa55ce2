//! What an effect asks, in terms of its model's predictors.

use super::scales;
use crate::design::Design;
use crate::inference::axis::{Setting, Value};
use crate::inference::grid::{Grid, combination};
use crate::inference::{Fitted, Nesting};
use crate::results::effects::{Effect, EffectKind};
use crate::spec::{self, Averaging, EffectIntervals, Link, Method};
use crate::{Error, Result};

/// The most combinations of values in one effect.
const MOST_CELLS: usize = 1000;

/// An effect whose names and values are known to be the model's.
pub(super) struct Question<'a> {
    pub(super) kind: EffectKind,
    pub(super) grid: Grid<'a>,
    /// The axes whose slopes or marginal effects are wanted.
    pub(super) targets: Vec<usize>,
    /// The axes whose values are compared by contrasts.
    pub(super) compared: Vec<usize>,
    /// The axes within whose values that is done.
    pub(super) strata: Vec<usize>,
    /// For each axis, the values at which it is shown, held or averaged.
    pub(super) values: Vec<Vec<Setting>>,
    /// The axes whose values the spec gives.
    pub(super) stated: Vec<usize>,
    pub(super) averaging: Averaging,
}

/// One combination of the values that are shown.
pub(super) struct Cell {
    /// Those of the compared axes, and then those of the strata.
    pub(super) settings: Vec<(usize, Value)>,
    pub(super) labels: Vec<String>,
}

impl<'a> Question<'a> {
    pub(super) fn new(
        effect: &spec::Effect,
        model: &spec::Model,
        design: &'a Design,
    ) -> Result<Self> {
        let grid = Grid::new(model, design)?;
        let (key, names) = effect.kind();
        let kind = match key {
            "slope" => EffectKind::Slope,
            "predict" => EffectKind::Predict,
            "marginal" => EffectKind::Marginal,
            "standardised" => EffectKind::Standardised,
            _ => EffectKind::Means,
        };
        // Draws do not hold a smooth's effects.
        let has_draws =
            model.method == Method::Bayes || effect.intervals == Some(EffectIntervals::Bootstrap);
        let smoothed = if has_draws {
            grid.axes_of(&grid.smooths())
        } else {
            Vec::new()
        };
        let find = |name: &str| {
            match grid.find(name)? {
            axis if smoothed.contains(&axis) => Err(Error::new(format!(
                "`{name}` has a smooth, along which a posterior or a bootstrap gives no effects"
            ))
            .help(format!(
                "use a likelihood fit with Wald intervals, or `poly({name}, 3)` in place of `s({name})`"
            ))),
            axis => Ok(axis),
        }
        };
        let find_all = |names: &[String], key: &str| {
            let one = |(position, name): (usize, &String)| {
                find(name).map_err(|error| error.about(position.to_string()).about(key))
            };
            names
                .iter()
                .enumerate()
                .map(one)
                .collect::<Result<Vec<_>>>()
        };
        let (named, mut by) = (find_all(names, key)?, find_all(&effect.by.0, "by")?);
        let takes_differences = matches!(kind, EffectKind::Slope | EffectKind::Marginal);
        if kind == EffectKind::Slope && grid.axes[named[0]].numbers.is_none() {
            let error = Error::new(format!("`{}` has categories, and so no slope", names[0]));
            return Err(error
                .help(format!(
                    "write `means: [{}]` with `contrasts: pairwise`",
                    names[0]
                ))
                .about(key));
        }

        let mut values = grid.held();
        for &axis in by.iter().chain(named.iter().filter(|_| !takes_differences)) {
            values[axis] = grid.axes[axis].shown();
        }
        // Only means, and slopes that name their moderators, average over values that are listed.
        let averages = kind == EffectKind::Means || (kind == EffectKind::Slope && !by.is_empty());
        let mut stated = Vec::new();
        for (name, words) in &effect.at {
            let place = |error: Error| error.about(name).about("at");
            let axis = find(name).map_err(place)?;
            let parse = |(position, word): (usize, &String)| {
                grid.axes[axis]
                    .parse(word)
                    .map_err(|error| place(error.about(position.to_string())))
            };
            values[axis] = words
                .0
                .iter()
                .enumerate()
                .map(parse)
                .collect::<Result<_>>()?;
            stated.push(axis);
            let is_shown = by.contains(&axis)
                || (named.contains(&axis)
                    && !(takes_differences && grid.axes[axis].numbers.is_some()));
            by.extend((!is_shown && !averages && values[axis].len() > 1).then_some(axis));
        }
        if let Some(axis) = named.iter().find(|axis| {
            takes_differences && by.contains(axis) && grid.axes[**axis].numbers.is_none()
        }) {
            let error = Error::new(format!(
                "the effect of `{}` cannot be given by its own levels",
                grid.axes[*axis].name
            ));
            return Err(error.help("remove it from `by`").about("by"));
        }
        let (targets, compared, strata) = if takes_differences {
            (named, by, Vec::new())
        } else {
            (Vec::new(), named, by)
        };
        let question = Self {
            kind,
            grid,
            targets,
            compared,
            strata,
            values,
            stated,
            averaging: effect.groups.unwrap_or_default(),
        };
        if question.count(&question.shown()) > MOST_CELLS {
            let error = Error::new(format!(
                "this effect has more than {MOST_CELLS} combinations of values"
            ));
            return Err(error
                .help("name fewer variables, or choose some values with `at`")
                .about(key));
        }
        Ok(question)
    }

    /// Refuses values that the formula cannot take, such as one whose logarithm it needs at zero.
    pub(super) fn try_values(&self) -> Result<()> {
        if self.stated.is_empty() {
            return Ok(());
        }
        let longest = self
            .stated
            .iter()
            .map(|&axis| self.values[axis].len())
            .max()
            .unwrap_or(1);
        let value = |axis: usize, position: usize| {
            self.stated
                .contains(&axis)
                .then(|| self.values[axis][position % self.values[axis].len()].value)
        };
        self.grid
            .code(&vec![0; longest], value)
            .map(|_| ())
            .map_err(|error| error.about("at"))
    }

    /// The axes whose values tell the estimates apart.
    pub(super) fn shown(&self) -> Vec<usize> {
        [&self.compared[..], &self.strata].concat()
    }

    /// The axes that the spec speaks of.
    pub(super) fn named(&self) -> Vec<usize> {
        [&self.shown()[..], &self.targets, &self.stated].concat()
    }

    fn count(&self, axes: &[usize]) -> usize {
        axes.iter().fold(1, |count, &axis| {
            count.saturating_mul(self.values[axis].len())
        })
    }

    /// The number of cells in each family of contrasts.
    pub(super) fn n_compared(&self) -> usize {
        self.count(&self.compared)
    }

    /// Every cell, stratum after stratum.
    pub(super) fn cells(&self) -> Vec<Cell> {
        let mut cells = self.cells_of(&[&self.strata[..], &self.compared].concat());
        for cell in &mut cells {
            cell.settings.rotate_left(self.strata.len());
            cell.labels.rotate_left(self.strata.len());
        }
        cells
    }

    /// Every combination of these axes' values, with the last changing fastest.
    pub(super) fn cells_of(&self, axes: &[usize]) -> Vec<Cell> {
        let sizes: Vec<usize> = axes.iter().map(|&axis| self.values[axis].len()).collect();
        let cell = |number: usize| {
            let chosen = axes
                .iter()
                .zip(combination(&sizes, number))
                .map(|(&axis, k)| (axis, &self.values[axis][k]));
            let (settings, labels) = chosen
                .map(|(axis, setting)| ((axis, setting.value), setting.label.clone()))
                .unzip();
            Cell { settings, labels }
        };
        (0..self.count(axes)).map(cell).collect()
    }

    /// Whether it averages over the observed rows, and not over a reference grid.
    pub(super) fn uses_rows(&self) -> bool {
        matches!(self.kind, EffectKind::Predict | EffectKind::Marginal)
    }

    /// Whether a variable's marginal effect is a change of level. Two numbers count as two levels.
    pub(super) fn is_discrete(&self, target: usize) -> bool {
        let (axis, is_set) = (
            &self.grid.axes[target],
            self.stated.contains(&target) || self.compared.contains(&target),
        );
        self.kind == EffectKind::Marginal
            && (axis.numbers.is_none() || (axis.levels.len() == 2 && !is_set))
    }

    /// The effect's description, with no estimates yet.
    pub(super) fn describe(&self, fitted: &Fitted, nesting: &Nesting) -> Effect {
        let name = |axis: usize| self.grid.axes[axis].name.clone();
        let groups_matter = !nesting.order.is_empty() && fitted.spec.link != Link::Identity;
        let factors = self.targets.iter().filter(|&&axis| self.is_discrete(axis));
        let mut effect = Effect {
            model: fitted.id.clone(),
            kind: self.kind,
            slope: self
                .targets
                .first()
                .filter(|_| self.kind == EffectKind::Slope)
                .map(|&axis| name(axis)),
            variables: self.shown().into_iter().map(name).collect(),
            within: self.strata.iter().map(|&axis| name(axis)).collect(),
            references: factors
                .map(|&axis| (name(axis), self.values[axis][0].label.clone()))
                .collect(),
            groups: groups_matter.then_some(if self.uses_rows() {
                self.averaging
            } else {
                Averaging::Typical
            }),
            ..Effect::default()
        };
        scales::name(fitted, self, &mut effect);
        let (frame, named) = (&fitted.design.frame, self.named());
        let is_changed = |source: &String| {
            self.grid
                .find(source)
                .is_ok_and(|axis| named.contains(&axis))
        };
        let others = (0..self.values.len())
            .filter(|axis| !named.contains(axis))
            .map(name);
        effect.not_derived_again = others
            .filter(|other| frame.derived_from(other).iter().any(is_changed))
            .collect();
        let (shown, mut smoothed) = (self.shown(), self.grid.axes_of(&self.grid.smooths()));
        smoothed.retain(|axis| !self.named().contains(axis));
        for axis in self
            .influential()
            .into_iter()
            .filter(|axis| !shown.contains(axis) && !smoothed.contains(axis))
        {
            match &self.values[axis][..] {
                [only] => drop(effect.held.insert(name(axis), only.label.clone())),
                _ => effect.averaged.push(name(axis)),
            }
        }
        effect
    }

    /// The axes whose set values the estimates depend on.
    fn influential(&self) -> Vec<usize> {
        let grid = &self.grid;
        let mut axes =
            match self.kind {
                EffectKind::Standardised => Vec::new(),
                EffectKind::Means => [grid.fixed_axes(), grid.offsets.clone()].concat(),
                EffectKind::Slope => {
                    let is_plain = |&k: &usize| {
                        grid.design.variables[k].expr.as_column().is_some()
                            && grid.axes_of(&[k]) == self.targets
                    };
                    let terms =
                        grid.design.fixed.terms.iter().filter(|term| {
                            grid.axes_of(&term.variables).contains(&self.targets[0])
                        });
                    let moderators: Vec<usize> = terms
                        .flat_map(|term| term.variables.clone())
                        .filter(|k| !is_plain(k))
                        .collect();
                    grid.axes_of(&moderators)
                }
                EffectKind::Predict | EffectKind::Marginal => {
                    let is_compared = |axis: &usize| {
                        self.targets.contains(axis) && grid.axes[*axis].numbers.is_none()
                    };
                    self.stated
                        .iter()
                        .copied()
                        .filter(|axis| !is_compared(axis))
                        .chain(grid.exposure)
                        .collect()
                }
            };
        axes.sort_unstable();
        axes.dedup();
        axes
    }
}
