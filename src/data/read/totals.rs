//! Refuses the rows of sums and means that end a spreadsheet. Each would pass for one more person.

use super::body::{Body, Row};
use crate::data::Column;
use crate::data::table::Variable;
use crate::{Error, Result};

/// What such a row is called, in lower case.
const LABELS: &str = "total, totals, grand total, sum, mean, average, summe, gesamt, gesamtergebnis, \
    mittelwert, totaal, gemiddelde, totale, total général, somme, moyenne, suma, promedio";
/// A value is taken for a sum if it is this many times any above it, and this near to their sum.
const TOWERING: f64 = 3.0;
const ROUNDING: f64 = 1e-4;
/// Among fewer values that are not zero, that could be chance.
const FEWEST_SUMMED: usize = 8;

pub(super) fn refuse<'text>(
    body: &Body<'_, 'text>,
    last_rows: &[Row<'text>],
    variables: &[Variable],
) -> Result<()> {
    for (position, &(line, row)) in last_rows.iter().enumerate() {
        let (fields, [above, below]) = body.around(row);
        // In a table of a few rows, any label is the only one of its kind.
        let is_end = position + 1 == last_rows.len() || above.lines().nth(FEWEST_SUMMED).is_some();
        let first_word = fields
            .iter()
            .map(|field| field.trim())
            .find(|field| field.starts_with(char::is_alphabetic));
        let labelled = first_word.filter(|word| {
            is_end && is_label(word) && !above.contains(word) && !below.contains(word)
        });
        let summed = variables.iter().find(|variable| match &variable.column {
            Column::Numeric(values) => {
                ends_in_sum(&values[..=values.len() - last_rows.len() + position])
            }
            _ => false,
        });
        let sign = match (labelled, summed) {
            (Some(label), _) => format!("it alone is labelled `{label}`"),
            (_, Some(variable)) => format!("its `{}` is the sum of those above", variable.name),
            _ => continue,
        };
        let error = Error::new(format!("this row looks like totals and not like data: {sign}")).help(format!(
            "remove it, or write `skip_lines: [{line}]` beside the file's `path`; if it is data, move it to the top"
        ));
        return Err(body.at_line(error, line));
    }
    Ok(())
}

/// Whether a cell is such as `Total`, `Mean:` or `Total (n = 180)`.
fn is_label(cell: &str) -> bool {
    let name = cell
        .split([':', '('])
        .next()
        .unwrap_or("")
        .trim()
        .to_lowercase();
    LABELS.split(", ").any(|label| label == name)
}

fn ends_in_sum(values: &[f64]) -> bool {
    let Some((last, above)) = values.split_last() else {
        return false;
    };
    let above = || {
        above
            .iter()
            .filter(|value| !value.is_nan() && **value != 0.0)
    };
    above().all(|value| TOWERING * value.abs() < last.abs())
        && above().count() >= FEWEST_SUMMED
        && (above().sum::<f64>() - last).abs() <= ROUNDING * last.abs()
}
