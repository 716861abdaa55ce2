//! Which of an effect's variables runs along its figure, which make its lines, and which its panels.

use super::question::Question;
use crate::design::{Nesting, is_constant_within};
use crate::estimand::axis::Value;
use crate::results::effects::EffectKind;
use crate::spec::{DataShown, EffectFigure, Words};
use crate::{Error, Result};

/// As many as there are colours.
const MOST_LINES: usize = 8;
const MOST_PANELS: usize = 12;

/// The part that each shown axis plays.
pub(super) struct Layout {
    pub(super) x: Option<usize>,
    /// Whether the effect is followed between the values of `x`.
    pub(super) is_curve: bool,
    pub(super) lines: Vec<usize>,
    pub(super) panels: Vec<usize>,
    /// The grouping whose trajectories are drawn.
    pub(super) grouping: Option<usize>,
}

impl Layout {
    /// None where the spec asks for no layout, and the estimates are too many for one.
    pub(super) fn new(keys: &EffectFigure, question: &Question<'_>) -> Result<Option<Self>> {
        let mut free = question.shown();
        let mut take = |key: &str, names: &[String]| -> Result<Vec<usize>> {
            let one = |name: &String| {
                take_axis(question, &mut free, name).map_err(|error| error.about(key))
            };
            names.iter().map(one).collect()
        };
        let names = |words: &Option<Words>| words.clone().unwrap_or_default().0;
        let mut x = take("x", keys.x.as_slice())?.pop();
        let mut lines = take("lines", &names(&keys.lines))?;
        let mut panels = take("panels", &names(&keys.panels))?;

        let n_values = |axes: &[usize]| -> usize {
            axes.iter().map(|&it| question.values[it].len()).product()
        };
        if x.is_none() {
            // Marginal effects at a few values are listed by what changes.
            let first = free
                .first()
                .filter(|_| question.kind != EffectKind::Marginal);
            x = free
                .iter()
                .find(|&&axis| is_curve(question, axis))
                .or(first)
                .copied();
            free.retain(|&axis| Some(axis) != x);
        }
        let (n_categories, n_changes) = outputs(question);
        for axis in free {
            let has_room = lines.is_empty() && n_categories == 1 && n_values(&[axis]) <= MOST_LINES;
            match keys.lines.is_none() && (has_room || keys.panels.is_some()) {
                true => lines.push(axis),
                false => panels.push(axis),
            }
        }
        let n_lines = n_values(&lines) * n_categories;
        let n_panels = n_values(&panels) * if x.is_some() { n_changes } else { 1 };
        if n_lines > MOST_LINES || n_panels > MOST_PANELS {
            if *keys == EffectFigure::default() {
                return Ok(None);
            }
            return Err(Error::new(format!(
                "a figure can have {MOST_LINES} lines in each of {MOST_PANELS} panels, and this one would have {n_lines} in {n_panels}"
            ))
            .help("choose some values with `at`, or share the variables differently"));
        }
        let grouping = keys
            .data
            .map(|data| check_data(question, data, x))
            .transpose();
        Ok(Some(Self {
            x,
            is_curve: x.is_some_and(|axis| is_curve(question, axis)),
            lines,
            panels,
            grouping: grouping.map_err(|error| error.about("data"))?.flatten(),
        }))
    }
}

fn take_axis(question: &Question<'_>, free: &mut Vec<usize>, name: &str) -> Result<usize> {
    let axis = question.grid().find(name)?;
    match free.iter().position(|&own| own == axis) {
        Some(at) => Ok(free.remove(at)),
        None if question.shown().contains(&axis) => {
            Err(Error::new(format!("the figure names `{name}` twice")).help("name it once"))
        }
        None => Err(Error::new(format!("the effect is not given by `{name}`"))
            .help(format!("add `{name}` to `by`"))),
    }
}

fn is_curve(question: &Question<'_>, axis: usize) -> bool {
    let own = &question.grid().axes[axis];
    let has_range = question.values[axis].len() > 1;
    match question.kind {
        EffectKind::Slope => own.continuous().is_some(),
        EffectKind::Marginal => has_range && own.continuous().is_some(),
        // Three waves make a trajectory, and two numbers are most often codes.
        _ => has_range && own.numbers.is_some() && !matches!(own.levels.len(), 1 | 2),
    }
}

/// The categories of the outcome that each cell has an estimate for, and the things that change.
fn outputs(question: &Question<'_>) -> (usize, usize) {
    let design = question.grid().design;
    let categories = match question.uses_rows() && design.matrices.family.n_categories > 0 {
        true => design.response.categories.len(),
        false => design.equations().len(),
    };
    let changes = |&target: &usize| match question.is_discrete(target) {
        true => question.values[target].len() - 1,
        false => 1,
    };
    (
        categories,
        question.targets.iter().map(changes).sum::<usize>().max(1),
    )
}

/// Refuses data that are not on the figure's scale, and finds the grouping of trajectories.
fn check_data(question: &Question<'_>, data: DataShown, x: Option<usize>) -> Result<Option<usize>> {
    let (grid, matrices) = (question.grid(), &question.grid().design.matrices);
    let refuse = |reason: &str| Err(Error::new(reason).help("remove `data`"));
    if !matches!(question.kind, EffectKind::Means | EffectKind::Predict) {
        return refuse("the data can stand behind means and predictions, but not behind slopes");
    }
    if matrices.family.n_categories > 0 {
        return refuse("the categories of this outcome have no place on the figure's axis");
    }
    if !grid.offsets.is_empty() {
        return refuse(
            "the rows have different exposures or offsets, so they are not on the figure's scale",
        );
    }
    let Some(axis) = x.map(|axis| &grid.axes[axis]) else {
        return refuse("the figure has no variable along which to place the data");
    };
    if data != DataShown::Trajectories {
        return Ok(None);
    }
    let codes = axis.codes();
    let value = |row| match &codes {
        Some(codes) => f64::from(codes[row]),
        None => axis.numeric(Value::Row(row)),
    };
    let mut innermost_first = Nesting::of(matrices).order.into_iter().rev();
    match innermost_first.find(|&grouping| !is_constant_within(matrices, grouping, value)) {
        Some(grouping) => Ok(Some(grouping)),
        None => Err(Error::new(format!(
            "the model has no groups within which `{}` changes, and so no trajectories",
            axis.name
        ))
        .help("write `data: points`, or put time on `x`")),
    }
}
