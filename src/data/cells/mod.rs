//! Decides what a column of cells holds: numbers, truth values, dates or categories.
//!
//! A column whose meaning is in doubt stays text, and carries the refusal that its use will raise.

mod dates;
mod labelled;
mod marks;
mod numbers;

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexSet;

pub(super) use dates::iso_date;
pub(super) use labelled::labelled;
pub(super) use marks::Marks;
pub(super) use numbers::{Evidence, number, plain};

use super::names::tidy;
use super::table::Variable;
use super::{Column, Factor, date_text, number_text};
use crate::Error;
use crate::spec::{DateOrder, DecimalMark};

/// Over this share of the cells, or the next of the distinct values, the rest are typos.
const MOST_CELLS: f64 = 0.9;
const MOST_VALUES: f64 = 0.8;
/// With more distinct values than this, `12%`, `13%`... are amounts and not categories.
const MOST_CATEGORIES: usize = 20;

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

/// Types a column of text, and gives its decimal mark if it holds numbers.
/// `blame` adds a row's place to an error.
pub(super) fn interpret(
    name: &str,
    text: &Factor,
    rules: &Rules<'_>,
    blame: &dyn Fn(usize, Error) -> Error,
) -> (Variable, Option<DecimalMark>) {
    let cells = Cells { name, text, rules };
    match cells
        .decimal_mark()
        .and_then(|mark| Ok((cells.typed(mark)?, mark)))
    {
        Ok((variable, mark)) => {
            let is_numeric = matches!(variable.column, Column::Numeric(_));
            (variable, is_numeric.then_some(mark))
        }
        Err((level, error)) => {
            let row = text.codes.iter().position(|&code| code as usize == level);
            let fault = Some(blame(row.unwrap_or(0), error));
            (
                Variable {
                    fault,
                    ..cells.categories()
                },
                None,
            )
        }
    }
}

/// A level that cannot be read, and why.
type Doubt = (usize, Error);

struct Cells<'a> {
    name: &'a str,
    text: &'a Factor,
    rules: &'a Rules<'a>,
}

impl Cells<'_> {
    fn typed(&self, mark: DecimalMark) -> Result<Variable, Doubt> {
        let levels = &self.text.levels;
        let read = |text: &String| {
            number(text, mark).or(text.eq_ignore_ascii_case("nan").then_some(f64::NAN))
        };
        let numbers: Vec<Option<f64>> = levels.iter().map(read).collect();
        if numbers.iter().all(Option::is_some) {
            return Ok(self.numeric(numbers.into_iter().flatten()));
        }
        let truths: Option<Vec<_>> = levels.iter().map(|text| truth(text).map(Some)).collect();
        if let Some(truths) = truths {
            return Ok(Variable::new(self.name, self.text.spread(&truths, None)));
        }
        if let Some(days) = self.dates()? {
            return Ok(Variable::new(
                self.name,
                Column::Date(Arc::new(self.text.spread(&days, f64::NAN))),
            ));
        }
        self.refuse_strays(&numbers, "a number", "numbers")?;
        self.refuse_amounts(&numbers)?;
        Ok(self.categories())
    }

    fn categories(&self) -> Variable {
        Variable::new(self.name, self.text.alphabetical())
    }

    fn numeric(&self, numbers: impl Iterator<Item = f64>) -> Variable {
        let unmarked = |value| {
            if self.rules.marks.has_number(value) {
                f64::NAN
            } else {
                value + 0.0
            }
        };
        let numbers: Vec<f64> = numbers.map(unmarked).collect();
        let spelling = self.rules.keeps_text.then(|| {
            let present: Vec<usize> = (0..numbers.len())
                .filter(|&at| !numbers[at].is_nan())
                .collect();
            let values = present.iter().map(|&at| numbers[at]).collect();
            self.text.with_levels(&present).in_order_of(values)
        });
        Variable {
            spelling,
            ..Variable::new(self.name, self.text.spread(&numbers, f64::NAN))
        }
    }

    fn decimal_mark(&self) -> Result<DecimalMark, Doubt> {
        if let Some(stated) = self.rules.decimal {
            return Ok(stated);
        }
        let levels = &self.text.levels;
        let (mut evidence, mut open) = (Evidence::default(), None);
        for (level, text) in levels.iter().enumerate() {
            if evidence.weigh(text) {
                open.get_or_insert(level);
            }
        }
        let Some(level) = open.filter(|_| evidence.points == 0 || evidence.commas == 0) else {
            let has_commas = evidence.commas > evidence.points;
            return Ok(if has_commas {
                DecimalMark::Comma
            } else {
                DecimalMark::Point
            });
        };
        // `1.234` beside `1,234` shows no mark, whatever the rest of the file does.
        let cell = &levels[level];
        let is_rival = |other: &String| {
            other.contains(',') != cell.contains(',') && Evidence::default().weigh(other)
        };
        let own = evidence.unanimous();
        let settled = match self.rules.settle {
            _ if own.is_none() && levels.iter().any(is_rival) => None,
            Some(settle) => settle(own, cell),
            None => own.or(without_hints(cell)),
        };
        settled.ok_or_else(|| {
            let [point, comma] = [DecimalMark::Point, DecimalMark::Comma]
                .map(|mark| number(cell, mark).map(number_text).unwrap_or_default());
            let error = Error::new(format!("`{cell}` in `{}` could be {point} or {comma}", self.name));
            (level, error.help(format!("beside the file's `path`, write `decimal: point` for {point} or `decimal: comma` for {comma}")))
        })
    }

    /// Each level's day, if every level is a date.
    fn dates(&self) -> Result<Option<Vec<f64>>, Doubt> {
        let levels = &self.text.levels;
        let read = |order| Vec::from_iter(levels.iter().map(|text| dates::date(text, order)));
        let count = |days: &[Option<f64>]| days.iter().flatten().count();
        let mut days = read(self.rules.dates.unwrap_or(DateOrder::DayFirst));
        if self.rules.dates.is_none() {
            let other = read(DateOrder::MonthFirst);
            let differing = (0..days.len()).find(|&at| days[at] != other[at]);
            match differing {
                Some(at) if count(&days) == days.len() && count(&other) == days.len() => {
                    let [first, second] =
                        [days[at], other[at]].map(|day| day.map(date_text).unwrap_or_default());
                    let message = format!(
                        "`{}` in `{}` could be {first} or {second}",
                        levels[at], self.name
                    );
                    let help = "beside the file's `path`, write `dates: day_first` or `dates: month_first`";
                    return Err((at, Error::new(message).help(help)));
                }
                _ if count(&other) > count(&days) => days = other,
                _ => {}
            }
        }
        self.refuse_strays(&days, "a date", "dates")?;
        Ok(days.into_iter().collect())
    }

    /// Refuses the first level that could not be read, if nearly all the others could.
    fn refuse_strays(&self, values: &[Option<f64>], one: &str, many: &str) -> Result<(), Doubt> {
        let Some(stray) = values.iter().position(Option::is_none) else {
            return Ok(());
        };
        let counts = self.text.counts();
        let read = || (0..values.len()).filter(|&at| values[at].is_some());
        let (n_read, n_cells) = (
            read().map(|at| counts[at]).sum::<usize>(),
            counts.iter().sum::<usize>(),
        );
        if n_read as f64 <= MOST_CELLS * n_cells as f64
            && read().count() as f64 <= MOST_VALUES * values.len() as f64
        {
            return Ok(());
        }
        let (name, cell) = (self.name, shortened(&self.text.levels[stray]));
        let message = format!(
            "`{cell}` in `{name}` is not {one}, though {n_read} of the column's {n_cells} values are {many}"
        );
        Err((stray, Error::new(message).help(format!(
            "correct it; or list it under `missing`; or, if `{name}` holds categories, declare them under `factors`"
        ))))
    }

    /// Refuses numbers that mix decimal marks or carry units, which would pass for categories.
    fn refuse_amounts(&self, numbers: &[Option<f64>]) -> Result<(), Doubt> {
        let levels = &self.text.levels;
        let is_number = |text: &String| {
            number(text, DecimalMark::Point)
                .or(number(text, DecimalMark::Comma))
                .is_some()
        };
        let n_decorated = || {
            levels
                .iter()
                .filter(|text| numbers::is_decorated(text))
                .count()
        };
        let help = if levels.iter().all(is_number) {
            "write every number with the same decimal mark, the one that any `decimal` key states"
        } else if levels.len() > MOST_CATEGORIES
            && n_decorated() as f64 > MOST_CELLS * levels.len() as f64
        {
            "save the numbers without units or brackets; or, if they are categories, declare them under `factors`"
        } else {
            return Ok(());
        };
        let stray = numbers.iter().position(Option::is_none).unwrap_or(0);
        let message = format!(
            "`{}` in `{}` cannot be read as a number",
            shortened(&levels[stray]),
            self.name
        );
        Err((stray, Error::new(message).help(help)))
    }
}

fn truth(text: &str) -> Option<bool> {
    match text {
        "TRUE" | "True" | "true" => Some(true),
        "FALSE" | "False" | "false" => Some(false),
        _ => None,
    }
}

/// A cell as a message shows it.
fn shortened(text: &str) -> String {
    const MOST_SHOWN: usize = 60;
    let shown = text
        .chars()
        .take(MOST_SHOWN)
        .map(|c| if c.is_control() { '\u{fffd}' } else { c });
    shown
        .chain(text.chars().nth(MOST_SHOWN).map(|_| '…'))
        .collect()
}
