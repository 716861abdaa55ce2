//! Decides whether single rows or whole groups are held out.
//!
//! A held-out row of a known group is predicted by that group's own effect, which has taken up
//! whatever a group-level predictor would explain. Such folds cannot tell whether that predictor
//! helps, so where the models differ in one, the groups are held out whole.

use crate::data::Table;
use crate::design::{Design, Layout, Matrices, TermLayout, Variable};
use crate::inference::{Nesting, is_constant_within};
use crate::select::field::Field;
use crate::spec::Selection;
use crate::{Error, Result};

/// The groups that are held out whole.
pub(super) struct HoldOut {
    pub(super) name: String,
    /// Each row's group.
    pub(super) codes: Vec<usize>,
    /// The predictors that the groups were chosen for, unless the spec names the groups.
    pub(super) chosen_for: Vec<String>,
}

impl HoldOut {
    /// The groups that the spec names or that the models call for. Without any, rows are held out.
    pub(super) fn of(keys: &Selection, field: &Field, table: &Table) -> Result<Option<Self>> {
        match &keys.hold_out {
            Some(name) => Self::named(field.design(), table, name)
                .map(Some)
                .map_err(|error| error.about("hold_out")),
            None if keys.within_groups => Ok(None),
            None => Ok(Self::called_for(field)),
        }
    }

    fn named(design: &Design, table: &Table, name: &str) -> Result<Self> {
        let rows: Vec<usize> = (0..design.matrices.n_rows())
            .map(|row| design.table_row(row))
            .collect();
        let factor = table.grouping(name)?.select(&rows).without_unused();
        if let Some(row) = (0..rows.len()).find(|&row| factor.level(row).is_none()) {
            let error = Error::new(format!(
                "`{name}` is missing in a row that the models use, so its group cannot be held out"
            ));
            return Err(table.blame(
                rows[row],
                error.help(format!("add `filter: '!is.na({name})'` to the models")),
            ));
        }
        Ok(Self {
            name: name.into(),
            codes: factor.codes.iter().map(|&code| code as usize).collect(),
            chosen_for: Vec::new(),
        })
    }

    /// Of the groupings within which a contested predictor is constant, that with the fewest groups.
    fn called_for(field: &Field) -> Option<Self> {
        let mut groupings: Vec<(&Matrices, usize)> = Vec::new();
        for entrant in &field.entrants {
            let matrices = &*entrant.design.matrices;
            groupings.extend(Nesting::of(matrices).order.iter().map(|&k| (matrices, k)));
        }
        groupings.first()?;
        groupings.sort_by_key(|&(matrices, k)| {
            let grouping = &matrices.groupings[k];
            (grouping.n_levels, &grouping.name)
        });
        let predictors = contested(field);
        groupings.into_iter().find_map(|(matrices, k)| {
            let grouping = &matrices.groupings[k];
            // A factor with a level for each group is the grouping itself, and knows no new group.
            let describes_groups = |(variable, values): &&(&Variable, Vec<f64>)| {
                variable.levels().map_or(0, <[_]>::len) < grouping.n_levels
                    && values.iter().any(|value| *value != values[0])
                    && is_constant_within(matrices, k, |row| values[row])
            };
            let found = predictors.iter().filter(describes_groups);
            let chosen_for: Vec<String> = found.map(|(each, _)| each.name.clone()).collect();
            (!chosen_for.is_empty()).then(|| Self {
                name: grouping.name.clone(),
                codes: grouping.codes.iter().map(|&code| code as usize).collect(),
                chosen_for,
            })
        })
    }
}

/// The variables of the terms that some of the models have and others lack, with their values.
fn contested(field: &Field) -> Vec<(&Variable, Vec<f64>)> {
    let parts: [fn(&Design) -> Option<&Layout>; 2] = [
        |design| Some(&design.fixed),
        |design| design.zero_inflation.as_ref(),
    ];
    let names = |design: &Design, term: &TermLayout| {
        let variables = term.variables.iter();
        let mut names = Vec::from_iter(variables.map(|&k| design.variables[k].name.clone()));
        names.sort();
        names
    };
    let mut found: Vec<(&Variable, Vec<f64>)> = Vec::new();
    for (entrant, (position, part)) in field
        .entrants
        .iter()
        .flat_map(|entrant| std::iter::repeat(entrant).zip(parts.iter().enumerate()))
    {
        let design = &*entrant.design;
        let is_in_all = |(index, term): &(usize, &TermLayout)| match &field.subsets {
            Some(subsets) => position > 0 || subsets.kept.contains(index),
            None => field.entrants.iter().all(|other| {
                let mut theirs = part(&other.design).into_iter().flat_map(|each| &each.terms);
                theirs.any(|same| names(&other.design, same) == names(design, term))
            }),
        };
        let terms = part(design).into_iter().flat_map(|layout| &layout.terms);
        let variables = terms.enumerate().filter(|term| !is_in_all(term));
        for &variable in variables.flat_map(|(_, term)| &term.variables) {
            let variable = &design.variables[variable];
            if found.iter().all(|(met, _)| met.name != variable.name) {
                found.extend(values(design, variable).map(|values| (variable, values)));
            }
        }
    }
    found
}

fn values(design: &Design, variable: &Variable) -> Option<Vec<f64>> {
    let column = variable.operand_in(&design.frame).ok()?;
    Some(match column.numbers() {
        Some(numbers) => numbers.to_vec(),
        None => Vec::from_iter(column.to_factor().codes.iter().map(|&code| f64::from(code))),
    })
}
