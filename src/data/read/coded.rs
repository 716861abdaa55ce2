//! What SPSS and Stata files share: typed values, with labels for columns and for codes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::Request;
use crate::Result;
use crate::data::cells::{self, Marks, Texts, labelled};
use crate::data::names::tidy;
use crate::data::origin::Origin;
use crate::data::table::Variable;
use crate::data::{Column, Factor, Table, check_rows, far_codes, number_text};

pub(super) enum Values {
    /// As stored, with NaN for a missing one.
    Numbers(Vec<f64>),
    Texts(Texts),
}

/// One wanted column of such a file.
pub(super) struct Coded {
    pub(super) name: String,
    pub(super) label: String,
    pub(super) values: Values,
    /// For dates, what turns a stored number into days since 1970.
    pub(super) to_days: Option<fn(f64) -> f64>,
    /// Whether the file says that its values are unordered categories.
    pub(super) is_nominal: bool,
    /// The label of each code, by the code's text as [`number_text`] writes it.
    pub(super) value_labels: HashMap<String, String>,
}

/// Text of such a file. Old formats record no encoding, and new ones keep old text unconverted. So
/// unless a legacy encoding is known, what is not UTF-8 is Windows-1252.
pub(super) fn decoded<'a>(bytes: &'a [u8], known: Option<&'static Encoding>) -> Cow<'a, str> {
    if let Some(legacy) = known.filter(|&known| known != UTF_8) {
        return legacy.decode_without_bom_handling(bytes).0;
    }
    let whole = match str::from_utf8(bytes) {
        Ok(text) => return text.into(),
        // A field of fixed width can cut its last character.
        Err(fault) if fault.error_len().is_none() => &bytes[..fault.valid_up_to()],
        Err(_) => &[],
    };
    match whole.is_ascii() {
        true => WINDOWS_1252.decode_without_bom_handling(bytes).0,
        false => String::from_utf8_lossy(whole),
    }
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
    fn typed(mut self, request: &Request<'_>, origin: &Origin) -> Variable {
        let rules = request.rules(&self.name);
        let mut variable = match std::mem::replace(&mut self.values, Values::Numbers(Vec::new())) {
            Values::Numbers(stored) => self.numeric(stored, &rules.marks),
            Values::Texts(texts) => {
                let text = texts.finish(&rules.marks);
                let rules = cells::Rules {
                    keeps_text: true,
                    ..rules
                };
                let blame = |row, error: crate::Error| error.at(origin.at_row(row));
                let read = cells::interpret(&self.name, &text, &rules, &cells::by_itself, &blame).0;
                let is_nominal = self.is_nominal && matches!(read.column, Column::Numeric(_));
                self.factor(&read.as_written(), is_nominal, &rules.marks)
                    .unwrap_or(read)
            }
        };
        variable.label = Some(tidy(&self.label).into_owned()).filter(|label| !label.is_empty());
        variable
    }

    fn label_of(&self, code: &str) -> Option<&str> {
        self.value_labels.get(code).map(String::as_str)
    }

    fn factor(&self, codes: &Factor, is_nominal: bool, marks: &Marks) -> Option<Variable> {
        let label_of = |level: usize| self.label_of(&codes.levels[level]);
        let factor = labelled(codes, label_of, is_nominal, marks)?;
        Some(Variable::new(&self.name, factor))
    }

    fn numeric(&self, mut stored: Vec<f64>, marks: &Marks) -> Variable {
        let listed = (self.value_labels.iter()).filter(|(_, label)| marks.lists_label(label));
        let marks = marks.with_numbers(listed.filter_map(|(code, _)| code.parse().ok()));
        let is_marked_day = |value| self.to_days.is_some_and(|day| marks.has_day(day(value)));
        for value in &mut stored {
            *value = match value.is_finite() && !is_marked_day(*value) {
                true => marks.unless_marked(*value),
                false => f64::NAN,
            };
        }
        let mut far = Vec::new();
        if !self.value_labels.is_empty() {
            let codes = Factor::of_numbers(&stored, number_text);
            far = far_codes::find(&self.name, &codes, |code| self.label_of(code));
            let labels = codes.levels.iter().filter_map(|code| self.label_of(code));
            // SPSS calls many a count nominal, and a label on a refusal does not make it so.
            let labels_only_refusals = labels.count() == far.len()
                && (far.len() == 1 || far.iter().all(|code| code.is_no_answer));
            let is_nominal = self.is_nominal && self.to_days.is_none() && !labels_only_refusals;
            if let Some(factor) = self.factor(&codes, is_nominal, &marks) {
                return factor;
            }
        }
        let column = match self.to_days {
            Some(day) => {
                far.iter_mut().for_each(|code| code.value = day(code.value));
                Column::Date(Arc::new(stored.into_iter().map(day).collect()))
            }
            None => stored.into(),
        };
        Variable {
            far_codes: far,
            ..Variable::new(&self.name, column)
        }
    }
}
