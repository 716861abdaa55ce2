//! Likelihood-ratio tests of nested models.

use super::View;
use crate::report::number::{count, short};
use crate::report::section::Section;
use crate::report::table::{Cell, Table};
use crate::report::wording::listed;

impl View<'_> {
    pub(super) fn add_ratio_tests(&self, section: &mut Section) {
        let (selection, best) = (self.selection, self.model(&self.selection.best));
        let level = short(1.0 - self.context.results.confidence);
        let verdict = match selection.models.get_index_of(&selection.best) {
            Some(0) => {
                format!("None fits better at the {level} level, so the smallest, {best}, is kept.")
            }
            _ => format!("The largest that fits better at the {level} level is {best}."),
        };
        section.text(format!(
            "Each model was tested against the next smaller one. {verdict}"
        ));

        let headings = ["Model", "Parameters", "Log-lik.", "AICc", "χ²", "df", "p"];
        let mut table = Table::new(
            self.exhibit("tests"),
            self.caption("Likelihood-ratio tests"),
            headings,
        );
        for (label, ranked) in self.top(usize::MAX) {
            table.row([
                Cell::text(label),
                Cell::count(ranked.n_params),
                Cell::fixed(ranked.log_lik, 2),
                Cell::fixed(ranked.aicc, 2),
                Cell::fixed(ranked.statistic, 2),
                Cell::count(ranked.df),
                Cell::p_value(ranked.p_value),
            ]);
        }
        table.note(self.likelihood_note());
        let on_boundary = listed(
            self.top(usize::MAX)
                .filter(|(_, ranked)| ranked.on_boundary > 0)
                .map(|(label, _)| label),
        );
        match selection.replicates {
            Some(replicates) => table.note(format!("Each p-value comes from {} data sets simulated from the smaller model.", count(replicates))),
            None if on_boundary.is_empty() => {}
            None => table.note(format!(
                "A variance cannot be negative, so the test of {on_boundary} uses the mixture of χ² distributions that holds on that boundary."
            )),
        }
        self.close(&mut table, usize::MAX);
        section.table(table);
    }
}
