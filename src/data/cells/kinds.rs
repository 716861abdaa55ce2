//! Decides what a column of cells holds: numbers, truth values, dates or categories.
//!
//! A column whose meaning is in doubt stays text, and carries the refusal that its use will raise.

use std::collections::HashMap;
use std::sync::Arc;

use super::order::Doubt;
use super::{Evidence, Rules, Settle, number, numbers, order};
use crate::Error;
use crate::data::names::folded;
use crate::data::table::Variable;
use crate::data::{Column, Factor, number_text};
use crate::spec::DecimalMark;

/// Over this share of the cells, or the next of the distinct values, the rest are typos.
const MOST_CELLS: f64 = 0.9;
const MOST_VALUES: f64 = 0.8;
/// With more distinct values than this, `12%`, `13%`... are amounts and not categories.
const MOST_CATEGORIES: usize = 20;

/// Types a column of text, and gives its decimal mark if it holds numbers.
/// `blame` adds a row's place to an error.
pub(in crate::data) fn interpret(
    name: &str,
    text: &Factor,
    rules: &Rules,
    settle: &Settle<'_>,
    blame: &dyn Fn(usize, Error) -> Error,
) -> (Variable, Option<DecimalMark>) {
    let cells = Cells {
        name,
        text,
        rules,
        settle,
    };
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

struct Cells<'a> {
    name: &'a str,
    text: &'a Factor,
    rules: &'a Rules,
    settle: &'a Settle<'a>,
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
        self.refuse_misspellings()?;
        Ok(self.categories())
    }

    fn categories(&self) -> Variable {
        Variable::new(self.name, self.text.alphabetical())
    }

    fn numeric(&self, numbers: impl Iterator<Item = f64>) -> Variable {
        let numbers = Vec::from_iter(numbers.map(|value| self.rules.marks.unless_marked(value)));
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
        let beside_hundreds = levels
            .iter()
            .any(|text| text.len() == 3 && text.parse::<u16>().is_ok());
        let is_open = own.is_none() && levels.iter().any(is_rival);
        let settled = (!is_open)
            .then(|| (self.settle)(own, cell, beside_hundreds))
            .flatten();
        settled.ok_or_else(|| {
            let [point, comma] = [DecimalMark::Point, DecimalMark::Comma]
                .map(|mark| number(cell, mark).map(number_text).unwrap_or_default());
            let error = Error::new(format!("`{cell}` in `{}` could be {point} or {comma}", self.name));
            (level, error.help(format!("beside the file's `path`, write `decimal: point` for {point} or `decimal: comma` for {comma}")))
        })
    }

    /// Each level's day, if every level is a date.
    fn dates(&self) -> Result<Option<Vec<f64>>, Doubt> {
        let days = order::days(self.name, &self.text.levels, self.rules.dates)?;
        self.refuse_strays(&days, "a date", "dates")?;
        let unless_marked = |day| {
            if self.rules.marks.has_day(day) {
                f64::NAN
            } else {
                day
            }
        };
        Ok(days.into_iter().map(|day| day.map(unless_marked)).collect())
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

    /// Refuses `female` or `Female.` beside a `Female` that is over twice as common.
    /// Short codes, such as the genotypes `AA` and `Aa`, may differ in case alone.
    fn refuse_misspellings(&self) -> Result<(), Doubt> {
        let (levels, counts) = (&self.text.levels, self.text.counts());
        let mut commonest = HashMap::new();
        for (level, text) in levels.iter().enumerate() {
            let key = folded(text.trim_end_matches('.')).replace(char::is_whitespace, "");
            if key.chars().count() <= 2 && key != "no" {
                continue;
            }
            let known: &mut usize = commonest.entry(key).or_insert(level);
            let (rare, usual) = if counts[level] > counts[*known] {
                (*known, level)
            } else {
                (level, *known)
            };
            *known = usual;
            if 2 * counts[rare] < counts[usual] {
                let [rare_text, usual] = [rare, usual].map(|at| shortened(&levels[at]));
                let error = Error::new(format!(
                    "`{rare_text}` in `{}` looks like another spelling of `{usual}`",
                    self.name
                ));
                return Err((rare, error.help("correct it, or merge the two with `recode()`; or, if they do differ, list both under `factors`")));
            }
        }
        Ok(())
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
