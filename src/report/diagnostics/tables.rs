//! The tables of a model's checks, outlying rows and influential groups.

use super::View;
use crate::report::number::{count, counted};
use crate::report::table::{Cell, Column, Table};
use crate::results::Severity;
use crate::results::diagnostics::{Check, FALSE_ALARMS, LeftOut};
use crate::spec::CheckName;

/// With more coefficients than this, a group's row shows only the one that it moves most.
const MOST_COLUMNS: usize = 6;

/// A check's title, and what its size measures.
pub(super) fn wording(name: CheckName) -> (&'static str, &'static str) {
    match name {
        CheckName::Dispersion => ("Dispersion", "Pearson χ² over its df; 1 is right"),
        CheckName::Zeros => ("Zeros", "Share of excess zeros"),
        CheckName::EqualVariance => (
            "Equal variance",
            "Relative spread of the standard deviation",
        ),
        CheckName::Curvature => ("Curvature", "Typical size of the missed curve"),
        CheckName::ResidualNormality => ("Normal residuals", "1 − W′"),
        CheckName::GroupNormality => ("Normal group effects", "1 − W′"),
        CheckName::Calibration => ("Calibration", "Typical error of a probability"),
        CheckName::Outliers => ("Outlying rows", "Largest residual"),
        CheckName::Influence => ("Influence", "Largest Cook’s distance"),
        CheckName::Collinearity => ("Collinearity", "Largest VIF of a column"),
        CheckName::Labels => ("Reused labels", "Share of the residual variance"),
        CheckName::Approximation => ("Approximation", "Standard errors from quadrature"),
    }
}

impl View<'_> {
    fn table<C: Into<Column>>(
        &self,
        what: &str,
        caption: &str,
        columns: impl IntoIterator<Item = C>,
    ) -> Table {
        let caption = match self.context.results.models.len() {
            0 | 1 => caption.into(),
            _ => format!("{caption}: {}", self.context.model(self.id)),
        };
        Table::new(self.name(what), caption, columns)
    }

    fn place(&self, check: &Check) -> Cell {
        let (context, model, about) = (self.context, self.model, &check.about);
        match check.name {
            CheckName::EqualVariance if about.is_empty() => Cell::text("Fitted value"),
            _ if about.is_empty() => Cell::Empty,
            CheckName::GroupNormality | CheckName::Influence => {
                Cell::text(context.grouping(model, about))
            }
            CheckName::Calibration => Cell::text(context.category(model, about)),
            CheckName::Labels => Cell::text(about),
            _ => Cell::text(context.term(model, about)),
        }
    }

    pub(super) fn checks(&self) -> Table {
        let mut table = self.table(
            "checks",
            "Checks of the model",
            ["Check", "Result", "Worst for", "Measure", "Size", "p"],
        );
        for check in &self.diagnostics.checks {
            let (title, measure) = wording(check.name);
            let result = match (check.severity, check.is_clear) {
                (Some(Severity::Warning), _) => "Warning",
                (Some(Severity::Note), _) => "Note",
                (None, true) => "Slight",
                (None, false) => "Passed",
            };
            table.row([
                Cell::text(title),
                Cell::text(result),
                self.place(check),
                Cell::text(measure),
                Cell::fixed(check.size, 2),
                Cell::p_value(check.p_value),
            ]);
        }
        let level = FALSE_ALARMS.to_string().replace("0.", ".");
        table.note(format!("A finding needs a departure that is beyond chance (p under {level}) and large enough to matter. A slight one is beyond chance, but small."));
        table.note("Each p-value allows for the number of places that its check looked at. With few rows, a check can pass for want of evidence.");
        table
    }

    pub(super) fn inflation(&self) -> Table {
        let mut table = self.table(
            "inflation",
            "Variance inflation",
            ["Term", "Columns", "VIF"],
        );
        let terms = self
            .model
            .terms
            .iter()
            .filter(|(_, term)| term.vif.is_some());
        // Factors near 1 say nothing that the table of checks does not.
        if terms.clone().any(|(_, term)| term.vif >= Some(2.0)) {
            for (name, term) in terms {
                let columns = Cell::count(Some(term.test.df).filter(|&df| df > 0));
                table.row([
                    Cell::text(self.context.term(self.model, name)),
                    columns,
                    Cell::fixed(term.vif, 2),
                ]);
            }
        }
        table.note(
            "How many times the other terms inflate a term’s variance, or for several columns its generalized \
             variance. An interaction or a power and its own parts are not counted against each other.",
        );
        table
    }

    pub(super) fn outliers(&self) -> Table {
        let rows = &self.diagnostics.details.outliers;
        let has_values = rows.iter().all(|row| !row.observed.is_nan());
        let columns = match has_values {
            true => &["Line", "Observed", "Expected", "Residual"][..],
            false => &["Line", "Residual"],
        };
        let mut table = self.table("outliers", "Outlying rows", columns.iter().copied());
        for row in rows {
            let mut cells = vec![Cell::text(row.line.to_string())];
            if has_values {
                cells.extend([row.observed, row.expected].map(Cell::number));
            }
            cells.push(Cell::fixed(row.residual, 1));
            table.row(cells);
        }
        table.note(format!(
            "Lines are those of {}. A residual is in standard deviations.",
            self.context.results.data.path
        ));
        if !has_values {
            table.note("The rows’ values are shown only if the model has group_effects: true.");
        }
        table
    }

    fn coefficient(&self, name: &str) -> String {
        let Some(coefficient) = self.model.coefficients.get(name) else {
            return name.into();
        };
        let label = self.context.coefficient(&coefficient.meaning);
        match &coefficient.meaning.equation {
            Some(category) => format!("{}: {label}", self.context.category(self.model, category)),
            None => label,
        }
    }

    pub(super) fn influence(&self) -> Table {
        let (context, groupings) = (self.context, &self.diagnostics.details.influence);
        let Some(first) = groupings
            .first()
            .and_then(|grouping| grouping.groups.first())
        else {
            return Table::default();
        };
        let shows_all = first.shifts.len() <= MOST_COLUMNS;
        let mut columns: Vec<Column> = ["Without", "Cook’s distance"].map(Column::from).into();
        match shows_all {
            true => columns.extend(
                first
                    .shifts
                    .keys()
                    .map(|name| Column::under("Change in standard errors", self.coefficient(name))),
            ),
            false => columns.extend(
                ["Coefficient", "Standard errors"]
                    .map(|heading| Column::under("Largest change", heading)),
            ),
        }
        columns.push("Conclusion that changes".into());
        let mut table = self.table("influential-groups", "The most influential groups", columns);
        let changes = |group: &LeftOut| -> Vec<Cell> {
            match group
                .shifts
                .iter()
                .max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))
            {
                Some((name, &shift)) if !shows_all => {
                    vec![Cell::text(self.coefficient(name)), Cell::fixed(shift, 2)]
                }
                _ => first
                    .shifts
                    .keys()
                    .map(|name| Cell::fixed(group.shifts.get(name).copied(), 2))
                    .collect(),
            }
        };
        for grouping in groupings {
            let label = context.grouping(self.model, &grouping.grouping);
            table.group(&label);
            for (group, place) in grouping.groups.iter().zip(1..) {
                let reversal = |(name, p): &(String, f64)| {
                    format!(
                        "{} ({})",
                        self.coefficient(name),
                        context.style.p_clause(*p)
                    )
                };
                let reversals = Vec::from_iter(group.reversals.iter().map(reversal)).join("; ");
                let mut row = vec![
                    Cell::text(match group.level.is_empty() {
                        true => format!("Unnamed group {place}"),
                        false => context.level(&grouping.grouping, &group.level),
                    }),
                    Cell::fixed(group.distance, 3),
                ];
                row.extend(changes(group));
                row.push(if reversals.is_empty() {
                    Cell::Empty
                } else {
                    Cell::text(reversals)
                });
                table.row(row);
            }
            table.note(match (grouping.n_refitted, grouping.distances.total) {
                (0, _) => format!("The values for {label} are approximate."),
                (refitted, total) if refitted == total => format!("The model was refitted without each group of {label}."),
                (refitted, total) => format!(
                    "The model was refitted without each of the {} most influential of the {} of {label}.",
                    count(refitted),
                    counted(total, "group")
                ),
            });
        }
        if first.level.is_empty() {
            table.note("The groups are named only if the model has group_effects: true.");
        }
        table
    }
}
