//! Keeps the labels of groups and the values of rows out of a report that has not asked for them.
//!
//! Groups are often people, and reports get committed and published. These are removed before any
//! table or figure is made, so that none can show them.

use crate::results::Model;

pub(super) fn withhold(model: &mut Model) {
    for plot in &mut model.plots.caterpillars {
        plot.levels.clear();
    }
    for lines in model.plots.group_lines.iter_mut() {
        lines.groups.iter_mut().for_each(|(level, _)| level.clear());
    }
    let Some(diagnostics) = &mut model.diagnostics else {
        return;
    };
    for row in &mut diagnostics.details.outliers {
        (row.observed, row.expected) = (f64::NAN, f64::NAN);
    }
    for grouping in &mut diagnostics.details.influence {
        for group in &mut grouping.groups {
            group.level.clear();
        }
    }
}
