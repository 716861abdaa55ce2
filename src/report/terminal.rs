//! One model in fixed-width text, for `tierfit fit`.

use super::escape::one_line;
use super::section::Block;
use super::table::wrapped;
use super::{Context, model, selection};
use crate::results::{Finding, Model, Results, Severity};
use crate::spec::{Labels, Report};

const WIDTH: usize = 88;

/// A model's formula, coefficients, variance components, fit and findings.
pub fn terminal(model: &Model, findings: &[Finding], confidence: f64) -> String {
    let results = Results {
        confidence,
        ..Results::default()
    };
    let (options, labels) = (Report::default(), Labels::new());
    let context = Context::new(&results, &options, &labels);
    let mut parts = vec![format!("{}\n", one_line(&model.formula))];
    let tables = model::brief_tables(&context, "", model).into_iter();
    parts.extend(
        tables
            .filter(|t| !t.is_empty())
            .map(|t| t.pruned().to_terminal()),
    );
    for block in selection::of_model(&context, "", model).blocks {
        match block {
            Block::Table(mut table) => {
                // The caption ends with the model's label, which a lone model lacks.
                table.caption = table.caption.trim_end_matches(": ").into();
                parts.push(table.to_terminal());
            }
            Block::Text(text) => parts.push(paragraph(&text)),
            _ => {}
        }
    }
    for finding in findings {
        let severity = match finding.severity {
            Severity::Note => "Note",
            Severity::Warning => "Warning",
        };
        let text = format!("{severity} ({}): {}", finding.code.name(), finding.message);
        parts.push(paragraph(&text));
    }
    parts.join("\n")
}

fn paragraph(text: &str) -> String {
    wrapped(&one_line(text), WIDTH).join("\n") + "\n"
}
