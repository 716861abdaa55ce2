//! What SPSS and Stata files share: typed values, with labels for columns and for codes.

use std::collections::HashMap;
use std::sync::Arc;

use super::Request;
use crate::Result;
use crate::data::cells::{self, Texts, labelled};
use crate::data::names::tidy;
use crate::data::origin::Origin;
use crate::data::table::Variable;
use crate::data::{Column, Table, check_rows};

pub(super) enum Values {
    /// NaN for a missing one.
    Numbers(Vec<f64>),
    /// Since 1970.
    Days(Vec<f64>),
    Texts(Texts),
}

/// One wanted column of such a file.
pub(super) struct Coded {
    pub(super) name: String,
    pub(super) label: String,
    pub(super) values: Values,
    /// The label of each code, by the code's text as [`crate::data::number_text`] writes it.
    pub(super) value_labels: HashMap<String, String>,
}

pub(super) fn table(
    request: &Request<'_>,
    headers: Vec<String>,
    columns: Vec<Coded>,
    n_rows: usize,
) -> Result<Table> {
    check_rows(n_rows)?;
    let mut origin = Origin::new(&request.path);
    (1..=n_rows).for_each(|case| origin.push(case));
    let variables = columns
        .into_iter()
        .map(|column| column.typed(request, &origin))
        .collect();
    Ok(request.table(headers.into_iter(), variables, origin))
}

impl Coded {
    fn typed(self, request: &Request<'_>, origin: &Origin) -> Variable {
        let rules = request.rules(&self.name);
        let mut variable = match self.values {
            Values::Days(days) => Variable::new(&self.name, Column::Date(Arc::new(days))),
            Values::Numbers(mut values) => {
                for value in &mut values {
                    *value = if value.is_finite() {
                        rules.marks.unless_marked(*value)
                    } else {
                        f64::NAN
                    };
                }
                Variable::new(&self.name, values)
            }
            Values::Texts(texts) => {
                let text = texts.finish(&rules.marks);
                let rules = cells::Rules {
                    keeps_text: true,
                    ..rules.clone()
                };
                cells::interpret(
                    &self.name,
                    &text,
                    &rules,
                    &cells::by_itself,
                    &|row, error| error.at(origin.at_row(row)),
                )
                .0
            }
        };
        if !self.value_labels.is_empty() {
            let codes = variable.as_written();
            let label_of = |level: usize| {
                self.value_labels
                    .get(&codes.levels[level])
                    .map(String::as_str)
            };
            if let Some(factor) = labelled(&codes, label_of, &rules.marks) {
                variable = Variable::new(&self.name, factor);
            }
        }
        variable.label = Some(tidy(&self.label).into_owned()).filter(|label| !label.is_empty());
        variable
    }
}
