//! Comparisons, and `%in%`.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{Evaluator, numbers_of};
use crate::data::cells::iso_date;
use crate::data::{Column, Factor};
use crate::formula::{Expr, ExprKind, Operator};
use crate::{Error, Result};

/// The most numbers that `a:b` may list.
const MAX_RANGE: f64 = 100_000.0;

/// A value that is written out, in a list or as an argument.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Literal {
    Number(f64),
    Text(String),
    Missing,
}

impl Literal {
    pub(super) fn of(expr: &Expr) -> Result<Self> {
        match (&expr.kind, expr.as_number()) {
            (_, Some(value)) => Ok(Self::Number(value)),
            (ExprKind::Logical(value), _) => Ok(Self::Number(f64::from(*value))),
            (ExprKind::Text(text), _) => Ok(Self::Text(text.clone())),
            (ExprKind::Missing, _) => Ok(Self::Missing),
            _ => Err(
                Error::new(format!("`{expr}` must be a number or quoted text here"))
                    .spanning(expr.span.clone()),
            ),
        }
    }

    /// The values of `c(...)`, of `1:5`, or of one value alone.
    pub(super) fn list(expr: &Expr) -> Result<Vec<Self>> {
        let too_long = || Error::new(format!("a list may have at most {MAX_RANGE} values"));
        if let Some(items) = expr.as_call("c") {
            let mut all = Vec::new();
            for item in items {
                all.extend(Self::list(&item.value)?);
                if all.len() as f64 > MAX_RANGE {
                    return Err(too_long());
                }
            }
            return Ok(all);
        }
        match &expr.kind {
            ExprKind::Brackets(inner) => Self::list(inner),
            ExprKind::Column(name) if name == "Inf" => Ok(vec![Self::Number(f64::INFINITY)]),
            ExprKind::Prefixed(crate::formula::Prefix::Minus, inner)
                if inner.as_column() == Some("Inf") =>
            {
                Ok(vec![Self::Number(f64::NEG_INFINITY)])
            }
            ExprKind::Binary(Operator::Through, from, to)
                if let (Some(from), Some(to)) = (from.as_number(), to.as_number()) =>
            {
                let width = (to - from).abs();
                if width >= MAX_RANGE {
                    return Err(too_long());
                }
                let value = |step| Self::Number(from + f64::from(step).copysign(to - from));
                Ok((0..=width as u32).map(value).collect())
            }
            _ => Ok(vec![Self::of(expr)?]),
        }
    }

    pub(super) fn number(&self) -> Option<f64> {
        match self {
            Self::Number(value) => Some(*value),
            _ => None,
        }
    }

    /// The level that it stands for. Among labelled codes a bare number is a code, as it is for `==`.
    pub(super) fn level(
        &self,
        find: impl Fn(&str) -> Option<usize>,
        find_code: Option<impl Fn(f64) -> Option<usize>>,
    ) -> Option<usize> {
        match self.number().zip(find_code) {
            Some((code, find_code)) => find_code(code),
            None => find(&self.word()?),
        }
    }

    /// Refuses an id with more digits than a number holds, which would equal its neighbours.
    fn refuse_rounded(&self) -> Result<()> {
        const LARGEST_EXACT: f64 = 9_007_199_254_740_992.0;
        let is_long = |value: f64| format!("{value:e}").find('e') > Some(12);
        match self.number() {
            Some(value) if value.abs() >= LARGEST_EXACT && is_long(value) => {
                Err(Error::new("this has more digits than a number can hold")
                    .help("if it is an id, put it in quotes"))
            }
            _ => Ok(()),
        }
    }

    /// The value as a level's name.
    pub(super) fn word(&self) -> Option<String> {
        match self {
            Self::Number(value) => Some(crate::data::number_text(*value)),
            Self::Text(text) => Some(text.clone()),
            Self::Missing => None,
        }
    }
}

pub(super) fn no_such_level(subject: &Expr, word: &str, factor: &Factor) -> Error {
    Error::new(format!("`{subject}` has no value `{word}`")).suggest(word, factor.levels.iter())
}

fn text_of(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Text(text) => Some(text),
        _ => None,
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn comparison(
        &mut self,
        operator: Operator,
        left: &Expr,
        right: &Expr,
    ) -> Result<Column> {
        if left.kind == ExprKind::Missing || right.kind == ExprKind::Missing {
            return Err(Error::new("a comparison with `NA` is never true or false")
                .help("test for a missing value with `is.na(x)`"));
        }
        let is_equality = matches!(operator, Operator::Equal | Operator::Unequal);
        for literal in [left, right]
            .into_iter()
            .filter(|_| is_equality)
            .flat_map(Literal::of)
        {
            literal.refuse_rounded()?;
        }
        let (first, second) = match (text_of(left), text_of(right)) {
            (_, Some(text)) => self.against_text(left, text, is_equality)?,
            (Some(text), _) => self
                .against_text(right, text, is_equality)
                .map(|(a, b)| (b, a))?,
            _ => self.comparable(left, right, is_equality)?,
        };
        let holds = |order: Ordering| match operator {
            Operator::Equal => order.is_eq(),
            Operator::Unequal => order.is_ne(),
            Operator::Less => order.is_lt(),
            Operator::AtMost => order.is_le(),
            Operator::Greater => order.is_gt(),
            _ => order.is_ge(),
        };
        let pairs = first.iter().zip(second.iter());
        Ok(Vec::from_iter(pairs.map(|(a, b)| a.partial_cmp(b).map(holds))).into())
    }

    /// Two operands as numbers that compare as they do.
    fn comparable(&mut self, left: &Expr, right: &Expr, is_equality: bool) -> Result<Pair> {
        let (first, second) = (
            self.value(left)?,
            self.value(right).map_err(|e| unquoted(e, right))?,
        );
        match (&first, &second) {
            (Column::Factor(a), Column::Factor(b))
                if is_equality || (a.declared && a.levels == b.levels) =>
            {
                let find = a.finder();
                let position = |level: &String| find(level).map_or(-1.0, |at| at as f64);
                let in_a: Vec<f64> = b.levels.iter().map(position).collect();
                Ok((positions(a), Arc::new(b.spread(&in_a, f64::NAN))))
            }
            (Column::Factor(a), _)
                if let (None, Some(word)) =
                    (&a.numbers, Literal::of(right).ok().and_then(|x| x.word())) =>
            {
                self.against_text(left, &word, is_equality)
            }
            (Column::Date(_), Column::Numeric(_)) | (Column::Numeric(_), Column::Date(_)) => {
                Err(Error::new("this compares a date with a number")
                    .help("put a date in quotes, as in \"2020-03-01\", or use `year()`"))
            }
            _ => Ok((numbers_of(&first, left)?, numbers_of(&second, right)?)),
        }
    }

    /// An operand and a quoted value, as numbers that compare as they do.
    fn against_text(&mut self, subject: &Expr, text: &str, is_equality: bool) -> Result<Pair> {
        let n_rows = self.table.n_rows;
        let constant = |value: f64| Arc::new(vec![value; n_rows]);
        let factor = match self.value(subject) {
            Ok(Column::Date(days)) => return Ok((days, constant(date(text)?))),
            Ok(Column::Numeric(values)) if !is_equality && let Ok(number) = text.parse() => {
                return Ok((values, constant(number)));
            }
            _ => self.groups(subject)?,
        };
        if !is_equality && !factor.declared {
            return Err(
                Error::new(format!("the values of `{subject}` have no order"))
                    .help("list them in order under `factors`, or use `%in%`"),
            );
        }
        let position = match factor.finder()(text) {
            Some(position) => position as f64,
            None if is_equality && self.substitute.is_some() => -1.0,
            None => return Err(no_such_level(subject, text, &factor)),
        };
        Ok((positions(&factor), constant(position)))
    }

    /// As in R, the answer is never missing: a missing value is in a list that has `NA`.
    pub(super) fn membership(&mut self, subject: &Expr, list: &Expr) -> Result<Column> {
        let list = Literal::list(list)?;
        let has_text = list.iter().any(|item| matches!(item, Literal::Text(_)));
        let factor = match has_text {
            true => self.groups(subject)?,
            false => self.value(subject)?.to_factor(),
        };
        let find = factor.finder();
        let mut is_listed = vec![Some(false); factor.levels.len()];
        let find_code = factor.code_finder();
        for item in &list {
            item.refuse_rounded()?;
            let Some(word) = item.word() else { continue };
            match item.level(&find, find_code.as_ref()) {
                Some(level) => is_listed[level] = Some(true),
                // A list of numbers may be a range with gaps, and new rows may lack any level.
                None if !has_text || self.substitute.is_some() => {}
                None => return Err(no_such_level(subject, &word, &factor)),
            }
        }
        let missing = Some(list.contains(&Literal::Missing));
        Ok(factor.spread(&is_listed, missing).into())
    }
}

type Pair = (Arc<Vec<f64>>, Arc<Vec<f64>>);

pub(super) fn positions(factor: &Factor) -> Arc<Vec<f64>> {
    let by_level: Vec<f64> = (0..factor.levels.len()).map(|at| at as f64).collect();
    Arc::new(factor.spread(&by_level, f64::NAN))
}

pub(super) fn date(text: &str) -> Result<f64> {
    iso_date(text).ok_or_else(|| {
        Error::new(format!("`{text}` is not a date")).help("write the year first: \"2020-03-01\"")
    })
}

/// `sex == Female` is likelier to lack its quotes than to name a column.
fn unquoted(error: Error, operand: &Expr) -> Error {
    let details = error.details();
    let has_guess = details
        .help
        .as_ref()
        .is_some_and(|help| help.starts_with("did you"));
    match operand.as_column() {
        Some(name) if details.places.is_empty() && !has_guess => {
            error.help(format!("if it is a value, put it in quotes: \"{name}\""))
        }
        _ => error,
    }
}
