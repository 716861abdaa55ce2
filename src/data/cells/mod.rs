//! From cells of text to typed columns.

mod dates;
mod kinds;
mod labelled;
mod marks;
mod numbers;
mod words;

use std::borrow::Cow;

use indexmap::IndexSet;

pub(super) use dates::iso_date;
pub(super) use kinds::interpret;
pub(super) use labelled::labelled;
pub(super) use marks::Marks;
pub(super) use numbers::{Evidence, number, plain};
pub(super) use words::find_any;

use super::Factor;
use super::names::tidy;
use crate::spec::{DateOrder, DecimalMark};

/// The cells of a column as they are read, with each distinct text held once.
#[derive(Default)]
pub(super) struct Texts<'a> {
    distinct: IndexSet<Cow<'a, str>>,
    codes: Vec<u32>,
}

impl<'a> Texts<'a> {
    pub(super) fn push(&mut self, text: Cow<'a, str>) {
        // Rows are often sorted by their groups.
        let repeat = self
            .codes
            .last()
            .filter(|&&last| self.distinct[last as usize] == text);
        let code = repeat
            .copied()
            .unwrap_or_else(|| self.distinct.insert_full(text).0 as u32);
        self.codes.push(code);
    }

    /// Adds a cell whose text will not outlive the call.
    pub(super) fn push_copy(&mut self, text: &str) {
        match self.distinct.get_index_of(text) {
            Some(code) => self.codes.push(code as u32),
            None => self.push(text.to_owned().into()),
        }
    }

    /// The tidied texts, in the order met, without those that mark a missing value.
    pub(super) fn finish(self, marks: &Marks) -> Factor {
        let is_clean = |text: &Cow<'_, str>| tidy(text) == *text && !marks.has_text(text);
        if self.distinct.iter().all(is_clean) {
            return Factor::new(
                self.distinct.into_iter().map(String::from).collect(),
                self.codes,
            );
        }
        let name = |text: &Cow<'_, str>| {
            Some(tidy(text).into_owned()).filter(|text| !marks.has_text(text))
        };
        Factor::new(Vec::new(), self.codes).renamed(self.distinct.iter().map(name))
    }
}

/// Chooses the decimal mark of a column, from what its own cells show and from one of them that
/// could be two numbers.
pub(super) type Settle<'a> = dyn Fn(Option<DecimalMark>, &str) -> Option<DecimalMark> + 'a;

/// What is known about a column apart from its cells.
#[derive(Clone, Default)]
pub(super) struct Rules<'a> {
    pub(super) marks: Marks,
    pub(super) decimal: Option<DecimalMark>,
    /// Without it, [`without_hints`] decides.
    pub(super) settle: Option<&'a Settle<'a>>,
    pub(super) dates: Option<DateOrder>,
    /// Whether to keep the spelling of numbers.
    pub(super) keeps_text: bool,
}

/// Where nothing else speaks, `1.234` has a decimal point, and `1,234` is open.
pub(super) fn without_hints(cell: &str) -> Option<DecimalMark> {
    cell.contains('.').then_some(DecimalMark::Point)
}
