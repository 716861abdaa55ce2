//! The functions that make categories, and choose between values.

use std::sync::Arc;

use indexmap::IndexSet;

use super::Evaluator;
use super::compare::{Literal, no_such_level};
use super::functions::matched;
use crate::data::declare::{declared, stray_level};
use crate::data::names::tidy;
use crate::data::{Column, Factor, number_text};
use crate::formula::{Argument, Expr, ExprKind};
use crate::{Error, Result};

fn words(list: &Expr) -> Result<Vec<String>> {
    let words: Vec<String> = Literal::list(list)?
        .iter()
        .filter_map(Literal::word)
        .collect();
    Ok(words.iter().map(|word| tidy(word).into()).collect())
}

fn labelled(factor: &Factor, labels: &Expr) -> Result<Factor> {
    let names = words(labels)?;
    if names.len() != factor.levels.len() {
        let (given, needed) = (names.len(), factor.levels.len());
        let error = Error::new(format!("there are {given} labels for {needed} levels"));
        return Err(error.spanning(labels.span.clone()));
    }
    Ok(factor.renamed(names.into_iter().map(Some)))
}

/// Each row's value in the column that `pick` names. A column with no values fits any other.
fn merge(
    columns: &[Column],
    n_rows: usize,
    pick: impl Fn(usize) -> Option<usize>,
) -> Result<Column> {
    let filled = || {
        columns
            .iter()
            .filter(|column| column.n_missing() < column.len())
    };
    let all = |test: fn(&Column) -> bool| filled().all(test);
    if filled().any(|column| matches!(column, Column::Factor(_))) {
        let factors: Vec<Factor> = columns.iter().map(Column::to_factor).collect();
        let text = |row| factors[pick(row)?].level(row);
        let merged = Factor::of_texts((0..n_rows).map(text));
        // An order that was declared survives, if it covers every value.
        let covering = factors
            .iter()
            .filter(|factor| factor.declared)
            .find_map(|factor| {
                let ordered = declared(&merged, &factor.levels);
                (ordered.levels == factor.levels).then(|| Factor {
                    numbers: factor.numbers.clone(),
                    ..ordered
                })
            });
        return Ok(covering.unwrap_or(merged).into());
    }
    let numbers: Vec<_> = columns.iter().map(Column::numbers).collect();
    let number = |row| Some(numbers[pick(row)?].as_ref()?[row]);
    let values = (0..n_rows).map(|row| number(row).unwrap_or(f64::NAN));
    if all(|column| matches!(column, Column::Logical(_))) {
        Ok(Vec::from_iter(values.map(|x| (!x.is_nan()).then_some(x == 1.0))).into())
    } else if all(|column| matches!(column, Column::Date(_))) {
        Ok(Column::Date(Arc::new(values.collect())))
    } else if all(|column| !matches!(column, Column::Date(_))) {
        Ok(Vec::from_iter(values).into())
    } else {
        Err(Error::new(
            "this gives dates in some rows and numbers in others",
        ))
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn if_else(&mut self, arguments: &[Argument]) -> Result<Column> {
        let ([test, yes, no], []) = matched("ifelse", arguments, ["test", "yes", "no"], [])?;
        let test = self.truths(test)?;
        let no = self.only_where(|row| test[row] == Some(false), |it| it.value(no))?;
        let yes = self.only_where(|row| test[row] == Some(true), |it| it.value(yes))?;
        merge(&[no, yes], test.len(), |row| test[row].map(usize::from))
    }

    pub(super) fn factor(&mut self, function: &str, arguments: &[Argument]) -> Result<Column> {
        let ([x], [levels, labels]) = matched(function, arguments, ["x"], ["levels", "labels"])?;
        let Some(levels) = levels else {
            if labels.is_some() {
                let error = Error::new("`labels` needs `levels`, to say which value gets which");
                return Err(
                    error.help("write `factor(x, levels = c(1, 2), labels = c(\"a\", \"b\"))`")
                );
            }
            // Ids too long for a number to hold would run together.
            let is_rounded = |value: &f64| value.abs() >= 1e15;
            return Ok(match self.value(x)? {
                Column::Numeric(values) if values.iter().any(is_rounded) => self.groups(x)?.into(),
                column => column.to_factor().into(),
            });
        };
        let levels = words(levels)?;
        if IndexSet::<&String>::from_iter(&levels).len() < levels.len() {
            return Err(Error::new("a level is listed twice"));
        }
        let factor = declared(&self.groups(x)?, &levels);
        if let Some((row, error)) = stray_level(&x.to_string(), &factor, levels.len()) {
            return Err(self.table.blame(row, error));
        }
        let factor = factor.with_levels(&Vec::from_iter(0..levels.len()));
        Ok(labels
            .map_or(Ok(factor.clone()), |labels| labelled(&factor, labels))?
            .into())
    }

    pub(super) fn relevel(&mut self, arguments: &[Argument]) -> Result<Column> {
        let ([x, reference], []) = matched("relevel", arguments, ["x", "ref"], [])?;
        let factor = self.value(x)?.to_factor();
        let reference = Literal::of(reference)?;
        let word = reference.word().unwrap_or_default();
        let Some(first) = reference.level(factor.finder(), factor.code_finder()) else {
            // New rows need not have the reference level. Those of a file must.
            return match self.table.origin {
                None => Ok(factor.into()),
                Some(_) => Err(no_such_level(x, &word, &factor)),
            };
        };
        let others = (0..factor.levels.len()).filter(|&level| level != first);
        let order: Vec<usize> = std::iter::once(first).chain(others).collect();
        Ok(factor.with_levels(&order).into())
    }

    pub(super) fn cut(&mut self, arguments: &[Argument]) -> Result<Column> {
        let optional = ["labels", "include.lowest", "right"];
        let ([x, breaks], [labels, closed, right]) =
            matched("cut", arguments, ["x", "breaks"], optional)?;
        let flag = |value: Option<&Expr>, default| match value.map(|value| &value.kind) {
            None => Ok(default),
            Some(ExprKind::Logical(value)) => Ok(*value),
            Some(_) => Err(Error::new(
                "`right` and `include.lowest` are `TRUE` or `FALSE`",
            )),
        };
        let bands = Bands::new(breaks, flag(right, true)?, flag(closed, false)?)?;
        let mut codes = Vec::with_capacity(self.table.n_rows);
        for (row, &value) in self.numbers(x)?.iter().enumerate() {
            let band = bands.find(value);
            if band.is_none() && !value.is_nan() && self.is_live(row) {
                let message = format!(
                    "`{x}` is {}, which is outside the breaks",
                    number_text(value)
                );
                let error = Error::new(message).help("start them at `-Inf`, or end them at `Inf`");
                return Err(self.table.blame(row, error));
            }
            codes.push(band.map_or(Factor::MISSING, |band| band as u32));
        }
        let factor = Factor {
            declared: true,
            ..Factor::new(bands.names(), codes)
        };
        Ok(labels
            .map_or(Ok(factor.clone()), |labels| labelled(&factor, labels))?
            .into())
    }

    /// `recode(x, old = new, ..., .default = other)`. Without a default, other values stay.
    pub(super) fn recode(&mut self, arguments: &[Argument]) -> Result<Column> {
        let usage = || Error::new("`recode()` takes a column and then pairs of `old = new`");
        let [
            Argument {
                name: None,
                value: x,
            },
            pairs @ ..,
        ] = arguments
        else {
            return Err(usage());
        };
        let factor = self.groups(x)?;
        let (find, find_code) = (factor.finder(), factor.code_finder());
        let (mut new, mut default) = (vec![None; factor.levels.len()], None);
        for pair in pairs {
            let (old, value) = (
                pair.name.as_ref().ok_or_else(usage)?,
                Literal::of(&pair.value)?,
            );
            let as_code = find_code
                .as_ref()
                .and_then(|find_code| find_code(old.parse().ok()?));
            match find(old) {
                Some(level) if as_code.is_some_and(|other| other != level) => {
                    let cause = format!("`{old}` is both a label of `{x}` and the code of another");
                    return Err(Error::new(cause)
                        .help(format!("recode `as.numeric({x:#})`, which has the codes")));
                }
                _ if old == ".default" => default = Some(value),
                Some(level) if new[level].is_some() => {
                    return Err(Error::new(format!("`{old}` is recoded twice")));
                }
                Some(level) => new[level] = Some(value),
                None if self.substitute.is_some() || old.parse::<f64>().is_ok() => {}
                None => return Err(no_such_level(x, old, &factor)),
            }
        }
        let gives_text = new
            .iter()
            .chain([&default])
            .any(|x| matches!(x, Some(Literal::Text(_))));
        let counts = factor.counts();
        let kept = |level: usize| match &factor.numbers {
            _ if gives_text => Ok(Literal::Text(factor.levels[level].clone())),
            Some(numbers) => Ok(Literal::Number(numbers[level])),
            None if counts[level] == 0 => Ok(Literal::Missing),
            None => Err(
                Error::new(format!("`{}` is given no number", factor.levels[level]))
                    .help("give it one, or give all the others one with `.default = `"),
            ),
        };
        let filled = new.into_iter().enumerate();
        let filled =
            filled.map(|(level, new)| new.or(default.clone()).map_or_else(|| kept(level), Ok));
        let new: Vec<Literal> = filled.collect::<Result<_>>()?;
        if gives_text {
            // The new levels take the places of the old, so the reference stays the reference.
            return Ok(factor.renamed(new.iter().map(Literal::word)).into());
        }
        let numbers: Vec<f64> = new
            .iter()
            .map(|new| new.number().unwrap_or(f64::NAN))
            .collect();
        Ok(factor.spread(&numbers, f64::NAN).into())
    }
}

/// The intervals of `cut()`.
struct Bands {
    breaks: Vec<f64>,
    /// Whether a break belongs to the band below it.
    right: bool,
    /// Whether the outermost band holds both of its ends.
    closed: bool,
}

impl Bands {
    fn new(list: &Expr, right: bool, closed: bool) -> Result<Self> {
        let breaks: Option<Vec<f64>> = Literal::list(list)?.iter().map(Literal::number).collect();
        match breaks {
            Some(breaks) if breaks.len() > 1 && breaks.is_sorted_by(|a, b| a < b) => Ok(Self {
                breaks,
                right,
                closed,
            }),
            _ => Err(Error::new("the breaks must be two or more rising numbers")
                .help("list them, as in `c(-Inf, 30, 60, Inf)`")
                .spanning(list.span.clone())),
        }
    }

    fn find(&self, value: f64) -> Option<usize> {
        let last = self.breaks.len() - 1;
        let is_below = |&edge: &f64| edge < value || (!self.right && edge == value);
        match self.breaks.partition_point(is_below) {
            0 => (self.closed && value == self.breaks[0]).then_some(0),
            passed if passed > last => {
                (self.closed && value == self.breaks[last]).then_some(last - 1)
            }
            passed => Some(passed - 1),
        }
    }

    fn names(&self) -> Vec<String> {
        let edge = |value: f64| number_text(value).replace("inf", "Inf");
        let last = self.breaks.len() - 2;
        let name = |(band, pair): (usize, &[f64])| {
            let opening = if !self.right || (self.closed && band == 0) {
                '['
            } else {
                '('
            };
            let closing = if self.right || (self.closed && band == last) {
                ']'
            } else {
                ')'
            };
            format!("{opening}{},{}{closing}", edge(pair[0]), edge(pair[1]))
        };
        self.breaks.windows(2).enumerate().map(name).collect()
    }
}
