//! From cells of text to typed columns.

mod dates;
mod kinds;
mod labelled;
mod marks;
mod numbers;
mod order;
mod texts;
mod words;

pub(super) use dates::iso_date;
pub(super) use kinds::interpret;
pub(super) use labelled::labelled;
pub(super) use marks::Marks;
pub(super) use numbers::{Evidence, number, plain};
pub(super) use texts::Texts;
pub(super) use words::find_any;

use crate::spec::{DateOrder, DecimalMark};

/// Chooses the decimal mark of a column, from what its own cells show and from one of them that
/// could be two numbers. It is also told whether the column has cells such as `998`.
pub(super) type Settle<'a> = dyn Fn(Option<DecimalMark>, &str, bool) -> Option<DecimalMark> + 'a;

/// What is known about a column apart from its cells.
#[derive(Clone, Default)]
pub(super) struct Rules {
    pub(super) marks: Marks,
    pub(super) decimal: Option<DecimalMark>,
    pub(super) dates: Option<DateOrder>,
    /// Whether to keep the spelling of numbers.
    pub(super) keeps_text: bool,
}

/// Settles a mark by the column alone.
pub(super) fn by_itself(
    own: Option<DecimalMark>,
    cell: &str,
    _beside_hundreds: bool,
) -> Option<DecimalMark> {
    own.or(without_hints(cell))
}

/// Where nothing else speaks, `1.234` has a decimal point, and `1,234` is open.
pub(super) fn without_hints(cell: &str) -> Option<DecimalMark> {
    cell.contains('.').then_some(DecimalMark::Point)
}
