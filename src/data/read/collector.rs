//! Gathers one column of delimited text: as numbers while it can, and else as text.

use crate::data::cells::{Evidence, Rules, Texts, number, plain};
use crate::spec::DecimalMark;

#[derive(Clone)]
pub(super) enum Cells {
    Numbers(Vec<f64>),
    Texts(Texts),
    /// It began with numbers, whose text was not kept, and went on with something else.
    Lost,
}

#[derive(Clone)]
pub(super) struct Collector {
    pub(super) position: usize,
    pub(super) rules: Rules,
    pub(super) cells: Cells,
    /// As stated, or else that of the first number to have one.
    pub(super) mark: DecimalMark,
    /// Whether every number with a mark is one such as `1.234`; none until one has a mark.
    pub(super) could_be_thousands: Option<bool>,
}

/// Whether a whole number is spelt as it would be printed: no `01`, and no `-0`.
#[inline]
fn is_canonical(field: &str) -> bool {
    !matches!(field.as_bytes(), [b'0', _, ..] | [b'-', b'0', ..])
}

impl Collector {
    pub(super) fn new(position: usize, rules: Rules) -> Self {
        Self {
            position,
            cells: Cells::Numbers(Vec::new()),
            mark: rules.decimal.unwrap_or(DecimalMark::Point),
            rules,
            could_be_thousands: None,
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, field: &str) {
        if let Cells::Numbers(values) = &mut self.cells
            && let Some(plain) = plain(field, self.mark)
            && match self.rules.keeps_text {
                true => plain.decimals == 0 && is_canonical(field),
                false => self.could_be_thousands == Some(false) || plain.decimals == 0,
            }
        {
            values.push(self.rules.marks.unless_marked(plain.value));
        } else {
            self.push_unusual(field);
        }
    }

    #[inline(never)]
    fn push_unusual(&mut self, field: &str) {
        let value = match self.cells {
            Cells::Numbers(_) => self.value(field.trim_ascii()),
            _ => None,
        };
        match (&mut self.cells, value) {
            (Cells::Numbers(values), Some(value)) => values.push(value),
            (Cells::Numbers(values), None) if values.is_empty() => {
                let mut texts = Texts::default();
                texts.push(field);
                (self.cells, self.could_be_thousands) = (Cells::Texts(texts), None);
            }
            (Cells::Texts(texts), _) => texts.push(field),
            _ => self.cells = Cells::Lost,
        }
    }

    /// Adds the cells of the rows that follow.
    pub(super) fn append(&mut self, later: Self) {
        let doubts = [self.could_be_thousands, later.could_be_thousands];
        let marks_agree = doubts.contains(&None) || self.mark == later.mark;
        match (&mut self.cells, later.cells) {
            (Cells::Numbers(values), Cells::Numbers(more)) if marks_agree => {
                values.extend(more);
                if self.could_be_thousands.is_none() {
                    self.mark = later.mark;
                }
                self.could_be_thousands = doubts.into_iter().flatten().min();
            }
            (Cells::Texts(texts), Cells::Texts(more)) => texts.append(more),
            _ => self.cells = Cells::Lost,
        }
    }

    /// A cell's value, unless its text is needed to understand it or to spell it again.
    fn value(&mut self, field: &str) -> Option<f64> {
        if self.rules.marks.has_text(field) {
            return Some(f64::NAN);
        }
        if self.could_be_thousands.is_none() && self.rules.decimal.is_none() && field.contains(',')
        {
            self.mark = DecimalMark::Comma;
        }
        let other_mark = if self.mark == DecimalMark::Comma {
            '.'
        } else {
            ','
        };
        let value = match self.rules.keeps_text {
            true => {
                plain(field, self.mark)
                    .filter(|plain| plain.decimals == 0 && is_canonical(field))?
                    .value
            }
            false if field.contains(other_mark) => return None,
            false => number(field, self.mark)?,
        };
        if self.could_be_thousands != Some(false) && field.contains(['.', ',']) {
            self.could_be_thousands = Some(Evidence::default().weigh(field));
        }
        Some(self.rules.marks.unless_marked(value))
    }
}
