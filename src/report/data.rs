//! The data: what each step kept, and the counts at every level of each model.

use indexmap::IndexSet;

use super::number::{count, counted};
use super::section::Section;
use super::table::{Cell, Column, Table};
use super::{Context, wording};
use crate::results::Model;

pub(super) fn section(context: &Context) -> Section {
    let data = &context.results.data;
    let mut section = Section::default();
    let mut text = format!(
        "The file {} has {}.",
        data.path,
        counted(data.n_rows_read, "row")
    );
    if !data.steps.is_empty() {
        text += &format!(" Once prepared, the data have {}.", count(data.n_rows));
    }
    if data.same_rows && context.results.models.len() > 1 {
        text += " Every model was fitted to the rows that all of them can use.";
    }
    section.text(text);
    section.table(steps(context));
    section.table(rows(context));
    section.table(groups(context));
    section.table(categories(context));
    section
}

fn steps(context: &Context) -> Table {
    let steps = &context.results.data.steps;
    let groupings: IndexSet<&String> = steps.iter().flat_map(|step| step.n_groups.keys()).collect();
    let mut columns: Vec<Column> = ["Step", "What it did", "Rows"].map(Column::from).into();
    columns.extend(
        groupings
            .iter()
            .map(|name| Column::under("Groups", context.variable(name))),
    );
    let mut table = Table::new("data-steps", "What each step of preparation kept", columns);
    for step in steps {
        let mut row = vec![
            Cell::text(&step.kind),
            Cell::code(&step.description),
            Cell::count(step.n_rows),
        ];
        row.extend(
            groupings
                .iter()
                .map(|name| Cell::count(step.n_groups.get(*name).copied())),
        );
        table.row(row);
    }
    table
}

fn rows(context: &Context) -> Table {
    let models = &context.results.models;
    let mut columns: Vec<Column> = ["Model", "Filter"].map(Column::from).into();
    columns.extend(["Available", "Dropped", "Used"].map(|heading| Column::under("Rows", heading)));
    columns.extend(["Observations", "Trials", "Events"].map(Column::from));
    let mut table = Table::new("data-rows", "The rows of each model", columns);
    let are_rows = models
        .values()
        .all(|model| model.n_obs as usize == model.rows.used);
    for (id, model) in models {
        let rows = &model.rows;
        table.row([
            Cell::text(context.model(id)),
            rows.filter.as_ref().map_or(Cell::Empty, Cell::code),
            Cell::count(rows.available),
            Cell::count(rows.available.saturating_sub(rows.used)),
            Cell::count(rows.used),
            Cell::count(Some(model.n_obs as usize).filter(|_| !are_rows)),
            Cell::count(model.outcome.n_trials.map(|n| n as usize)),
            Cell::count(model.outcome.n_events.map(|n| n as usize)),
        ]);
        if let Some(reasons) = reasons_for_dropping(context, model) {
            table.note(format!("{}: {reasons}.", context.model(id)));
        }
    }
    if !are_rows {
        table.note("Observations count each row by its frequency, or by its periods at risk.");
    }
    table
}

/// Why a model lost rows, if it did: `3 rows lack x and 2 rows lack y`.
pub(super) fn reasons_for_dropping(context: &Context, model: &Model) -> Option<String> {
    let missing = model.rows.missing.iter().filter(|(_, rows)| **rows > 0);
    let mut reasons: Vec<String> = missing
        .map(|(column, rows)| {
            format!(
                "{} lacked {}",
                counted(*rows, "row"),
                context.variable(column)
            )
        })
        .collect();
    if model.rows.weightless > 0 {
        reasons.push(format!(
            "{} had no weight or no trials",
            counted(model.rows.weightless, "row")
        ));
    }
    if model.rows.left_for_others > 0 {
        reasons.push(format!(
            "{} could not be used by another model",
            counted(model.rows.left_for_others, "row")
        ));
    }
    let lost = model.rows.lost_groups.iter().map(|(name, groups)| {
        let name = context.grouping(model, name);
        format!("{} of {name}", counted(*groups, "whole group"))
    });
    let lost = match wording::listed(lost) {
        lost if lost.is_empty() => lost,
        lost => format!(", which removed {lost}"),
    };
    (!reasons.is_empty()).then(|| wording::listed(reasons) + &lost)
}

/// Rows that models share are given once; where models differ, each row names its own.
fn shared_rows(
    context: &Context,
    mut table: Table,
    rows_of: impl Fn(&Model) -> Vec<Vec<Cell>>,
) -> Table {
    let mut rows: Vec<(Vec<Cell>, Vec<String>)> = Vec::new();
    for (id, model) in &context.results.models {
        for cells in rows_of(model) {
            match rows.iter_mut().find(|(seen, _)| *seen == cells) {
                Some((_, models)) => models.push(context.model(id)),
                None => rows.push((cells, vec![context.model(id)])),
            }
        }
    }
    let are_shared = rows
        .iter()
        .all(|(_, models)| models.len() == context.results.models.len());
    table.columns.push("Models".into());
    for (cells, models) in rows {
        table.row(
            cells
                .into_iter()
                .chain((!are_shared).then(|| Cell::text(models.join(", ")))),
        );
    }
    table
}

fn groups(context: &Context) -> Table {
    let mut columns: Vec<Column> = ["Grouping", "Groups"].map(Column::from).into();
    columns.extend(
        ["Fewest", "Mean", "Most"].map(|heading| Column::under("Observations in a group", heading)),
    );
    columns.push("Nested in".into());
    shared_rows(
        context,
        Table::new("data-groups", "The groups", columns),
        |model| {
            let rows = model.random.iter().map(|(name, grouping)| {
                let outer = grouping
                    .nested_in
                    .iter()
                    .map(|outer| context.grouping(model, outer));
                vec![
                    Cell::text(context.grouping(model, name)),
                    Cell::count(grouping.n_levels),
                    Cell::count(grouping.sizes.min as usize),
                    Cell::fixed(grouping.sizes.mean, 1),
                    Cell::count(grouping.sizes.max as usize),
                    if grouping.nested_in.is_empty() {
                        Cell::Empty
                    } else {
                        Cell::text(wording::listed(outer))
                    },
                ]
            });
            rows.collect()
        },
    )
}

fn categories(context: &Context) -> Table {
    let columns = ["Outcome", "Category", "Observations", "Share"];
    shared_rows(
        context,
        Table::new("data-categories", "The outcome's categories", columns),
        |model| {
            let categories = &model.outcome.categories;
            let total: u64 = categories.iter().map(|category| category.count).sum();
            let rows = categories.iter().map(|category| {
                vec![
                    Cell::text(context.outcome(model)),
                    Cell::text(context.category(model, &category.name)),
                    Cell::count(category.count as usize),
                    Cell::percent(category.count as f64 / total as f64),
                ]
            });
            rows.collect()
        },
    )
}
