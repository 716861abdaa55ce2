//! One variable of a formula: a number, a factor, a polynomial or a smooth.

use std::sync::Arc;

use super::groups::codes_among;
use super::learnt::Learnt;
use super::limits::{MAX_DEGREE, MAX_KNOTS, check_cells};
use super::moments::{Moments, distinct};
use super::numbers::{Numbers, complete};
use super::periods::Periods;
use super::polynomial::Polynomial;
use super::spline::Spline;
use crate::data::{Column, Factor, Slopes, Table, matched};
use crate::formula::{Expr, ExprKind};
use crate::numeric::Matrix;
use crate::{Error, Result};

const DEFAULT_KNOTS: usize = 20;
const FEWEST_KNOTS: usize = 4;

/// A variable, with all that was learnt about it from the fitted rows.
#[derive(Debug, Clone)]
pub struct Variable {
    /// As the formula has it, without backticks: `sector`, `log(conc)` or `s(age)`. The baseline of
    /// a hazard model is the factor `period`.
    pub name: String,
    /// How it is computed, which tells the columns of the data that it comes from.
    pub expr: Expr,
    /// What is evaluated: the whole, or the first argument of `poly()` or `s()`.
    pub operand: Expr,
    learnt: Learnt,
    kind: Kind,
}

#[derive(Debug, Clone)]
enum Kind {
    Number,
    Factor(Arc<Vec<String>>),
    /// `poly(x, degree, raw = TRUE)`
    Powers(usize),
    Polynomial(Polynomial, usize),
    Smooth {
        centre: f64,
        spline: Spline,
    },
}

/// A variable's value in each row.
#[derive(Debug, Clone)]
pub(super) enum Values {
    /// One column, or one a degree. A smooth has its centred variable.
    Numbers(Vec<Arc<Vec<f64>>>),
    Levels(Arc<Vec<u32>>),
}

impl Values {
    /// The first column of numbers. A factor has none.
    pub(super) fn first(&self) -> &[f64] {
        match self {
            Self::Numbers(columns) => &columns[0],
            Self::Levels(_) => &[],
        }
    }
}

fn whole_number(
    given: &Expr,
    what: &str,
    allowed: std::ops::RangeInclusive<usize>,
) -> Result<usize> {
    let number = given
        .as_number()
        .filter(|number| number.fract() == 0.0)
        .map(|number| number as usize);
    number
        .filter(|number| allowed.contains(number))
        .ok_or_else(|| {
            let (least, most) = (allowed.start(), allowed.end());
            Error::new(format!(
                "{what} must be a whole number from {least} to {most}, not `{given}`"
            ))
            .spanning(given.span.clone())
        })
}

impl Variable {
    /// Learns a variable from these rows, and gives its values in them.
    pub(super) fn learn(
        expr: &Expr,
        frame: &Table,
        frequencies: Option<&[f64]>,
    ) -> Result<(Self, Values)> {
        Self::learn_unplaced(expr, frame, frequencies)
            .map_err(|error| error.spanning(expr.span.clone()))
    }

    fn learn_unplaced(
        expr: &Expr,
        frame: &Table,
        frequencies: Option<&[f64]>,
    ) -> Result<(Self, Values)> {
        let mut learnt = Learnt::default();
        let mut numbers = |x: &Expr| {
            Numbers::of(learnt.evaluate(x, frame, frequencies)?, x, frame)
                .map(|numbers| numbers.values)
        };
        let too_few = |x: &Expr, distinct: usize, needed: usize| {
            Error::new(format!(
                "`{expr}` needs {needed} distinct values of `{x}`, and the rows used have {distinct}"
            ))
        };
        let (operand, kind, values) = if let Some(arguments) = expr.as_call("poly") {
            let ([x], [degree, raw]) = matched("poly", arguments, ["x"], ["degree", "raw"])?;
            let degree = degree.map_or(Ok(1), |degree| {
                whole_number(degree, "the degree", 1..=MAX_DEGREE)
            })?;
            check_cells(frame.n_rows(), degree)?;
            let values = numbers(x)?;
            let kind = match raw.map(|raw| &raw.kind) {
                Some(ExprKind::Logical(true)) => Kind::Powers(degree),
                None | Some(ExprKind::Logical(false)) => match distinct(&values).len() {
                    count if count <= degree => {
                        return Err(too_few(x, count, degree + 1).help("lower the degree"));
                    }
                    _ => Kind::Polynomial(Polynomial::learn(&values, frequencies, degree), degree),
                },
                Some(_) => return Err(Error::new("`raw` is `TRUE` or `FALSE`")),
            };
            (x, kind, values)
        } else if let Some(arguments) = expr.as_call("s") {
            let ([x], [k]) = matched("s", arguments, ["x"], ["k"])?;
            let n_knots = k.map_or(Ok(DEFAULT_KNOTS), |k| {
                whole_number(k, "`k`, the number of knots,", FEWEST_KNOTS..=MAX_KNOTS)
            })?;
            check_cells(frame.n_rows(), n_knots)?;
            let values = numbers(x)?;
            let centre = Moments::of(&values, frequencies).mean;
            let centred: Vec<f64> = values.iter().map(|x| x - centre).collect();
            let distinct = distinct(&centred);
            if distinct.len() < FEWEST_KNOTS {
                return Err(
                    too_few(x, distinct.len(), FEWEST_KNOTS).help(format!("write `factor({x:#})`"))
                );
            }
            (
                x,
                Kind::Smooth {
                    centre,
                    spline: Spline::learn(&centred, frequencies, &distinct, n_knots),
                },
                values,
            )
        } else {
            match learnt.evaluate(expr, frame, frequencies)? {
                column @ (Column::Factor(_) | Column::Logical(_)) => {
                    let factor = complete(column.to_factor(), expr, frame)?.without_unused();
                    if let [only] = &factor.levels[..] {
                        return Err(Error::new(format!("`{expr}` is `{only}` in every row that this model uses, so it has no effect to estimate"))
                            .help("remove it from the formula"));
                    }
                    return Ok((
                        Self::new(expr, expr, learnt, Kind::Factor(factor.levels)),
                        Values::Levels(factor.codes),
                    ));
                }
                column => (expr, Kind::Number, Numbers::of(column, expr, frame)?.values),
            }
        };
        let variable = Self::new(expr, operand, learnt, kind);
        let values = variable.expand(values);
        Ok((variable, values))
    }

    fn new(expr: &Expr, operand: &Expr, learnt: Learnt, kind: Kind) -> Self {
        Self {
            name: expr.to_string(),
            expr: expr.clone(),
            operand: operand.clone(),
            learnt,
            kind,
        }
    }

    /// The factor of a hazard model's periods.
    pub(super) fn baseline(periods: &Periods) -> Self {
        let column = Expr::column(&periods.column);
        let levels = Arc::new(periods.at_risk.iter().map(u32::to_string).collect());
        Self {
            name: "period".into(),
            ..Self::new(&column, &column, Learnt::default(), Kind::Factor(levels))
        }
    }

    /// The same variable with its constants learnt from other rows. A factor keeps its levels.
    pub(super) fn relearn(&self, frame: &Table, frequencies: Option<&[f64]>) -> Result<Self> {
        if !self.learns_from_data() {
            return Ok(self.clone());
        }
        if self.levels().is_none() {
            return Ok(Self::learn(&self.expr, frame, frequencies)?.0);
        }
        let mut learnt = Learnt::default();
        learnt.evaluate(&self.expr, frame, frequencies)?;
        Ok(Self {
            learnt,
            ..self.clone()
        })
    }

    pub(super) fn learns_from_data(&self) -> bool {
        !self.learnt.is_empty() || matches!(self.kind, Kind::Polynomial(..) | Kind::Smooth { .. })
    }

    /// A factor's levels that have rows, the reference first.
    pub fn levels(&self) -> Option<&[String]> {
        match &self.kind {
            Kind::Factor(levels) => Some(levels),
            _ => None,
        }
    }

    /// The number of a factor's levels or of a polynomial's degrees, and otherwise 1.
    pub fn width(&self) -> usize {
        match &self.kind {
            Kind::Factor(levels) => levels.len(),
            Kind::Powers(degree) | Kind::Polynomial(_, degree) => *degree,
            Kind::Number | Kind::Smooth { .. } => 1,
        }
    }

    /// Whether it is a call of `poly()`.
    pub fn is_polynomial(&self) -> bool {
        matches!(self.kind, Kind::Powers(_) | Kind::Polynomial(..))
    }

    pub(super) fn spline(&self) -> Option<&Spline> {
        match &self.kind {
            Kind::Smooth { spline, .. } => Some(spline),
            _ => None,
        }
    }

    /// The value of [`Variable::operand`] in any rows.
    pub fn operand_in(&self, table: &Table) -> Result<Column> {
        self.evaluate(&self.operand, table)
    }

    /// The value of some part of its expression in any rows.
    pub fn evaluate(&self, part: &Expr, table: &Table) -> Result<Column> {
        self.learnt.clone().evaluate(part, table, None)
    }

    /// Whether it has a derivative by the column that `slopes` are taken by, and does not just jump.
    pub fn has_slope(&self, table: &Table, slopes: &Slopes) -> bool {
        self.levels().is_none()
            && !matches!(self.learnt.slope(&self.operand, table, slopes), Ok(None))
    }

    /// The derivatives of its values in any rows, unless its form makes them zero.
    pub(super) fn slopes(&self, table: &Table, slopes: &Slopes) -> Result<Option<Values>> {
        let inner = match self.kind {
            Kind::Factor(_) => None,
            _ => self.learnt.slope(&self.operand, table, slopes)?,
        };
        let Some(inner) = inner else {
            return Ok(None);
        };
        let values = || Numbers::of(self.operand_in(table)?, &self.operand, table);
        let outer: Vec<Vec<f64>> = match &self.kind {
            Kind::Powers(degree) => {
                let values = values()?.values;
                let slopes = |k| {
                    values
                        .iter()
                        .map(|x| f64::from(k) * x.powi(k - 1))
                        .collect()
                };
                (1..=*degree as i32).map(slopes).collect()
            }
            Kind::Polynomial(polynomial, _) => polynomial.slopes(&values()?.values),
            _ => return Ok(Some(Values::Numbers(vec![inner]))),
        };
        let chained =
            |outer: Vec<f64>| Arc::new(outer.iter().zip(&*inner).map(|(a, b)| a * b).collect());
        Ok(Some(Values::Numbers(
            outer.into_iter().map(chained).collect(),
        )))
    }

    /// Where its columns are not just its operand: the shift and the multiplier of a line in the
    /// operand, and each column's coefficients as a polynomial in that line.
    pub(super) fn polynomials(&self) -> Option<([f64; 2], Vec<Vec<f64>>)> {
        let power = |degree: usize| (0..=degree).map(|k| f64::from(k == degree)).collect();
        match &self.kind {
            Kind::Powers(degree) => Some(([0.0, 1.0], (1..=*degree).map(power).collect())),
            Kind::Polynomial(polynomial, _) => Some(polynomial.coefficients()),
            Kind::Smooth { centre, .. } => Some(([-centre, 1.0], vec![power(1)])),
            Kind::Number | Kind::Factor(_) => None,
        }
    }

    /// Whether it is a call of `poly()` whose columns are orthogonal.
    pub fn is_orthogonal_polynomial(&self) -> bool {
        matches!(self.kind, Kind::Polynomial(..))
    }

    /// A smooth's fixed column and its penalised ones, at these values of its operand.
    pub fn smooth_at(&self, values: &[f64]) -> Option<(Vec<f64>, Matrix)> {
        let Kind::Smooth { centre, spline } = &self.kind else {
            return None;
        };
        let centred: Vec<f64> = values.iter().map(|x| x - centre).collect();
        let penalised = spline.columns(&centred);
        Some((centred, penalised))
    }

    /// Its level in any rows. A number's levels are its distinct values there.
    pub fn codes(&self, table: &Table) -> Result<Vec<u32>> {
        Ok(Arc::unwrap_or_clone(match self.values(table)? {
            Values::Levels(codes) => codes,
            Values::Numbers(columns) => Column::Numeric(columns[0].clone()).to_factor().codes,
        }))
    }

    /// Its values in any rows.
    pub(super) fn values(&self, table: &Table) -> Result<Values> {
        let column = self.operand_in(table)?;
        let Kind::Factor(levels) = &self.kind else {
            return Ok(self.expand(Numbers::of(column, &self.operand, table)?.values));
        };
        let factor = complete(column.to_factor(), &self.expr, table)?;
        let codes = codes_among(&factor, levels);
        match codes.iter().position(|&code| code == Factor::MISSING) {
            None => Ok(Values::Levels(codes)),
            Some(row) => {
                let level = factor.level(row).unwrap_or_default();
                let error = Error::new(format!(
                    "the model was fitted to no row where `{}` is `{level}`",
                    self.name
                ));
                Err(error.suggest(level, levels.iter()))
            }
        }
    }

    fn expand(&self, values: Arc<Vec<f64>>) -> Values {
        let columns = match &self.kind {
            Kind::Powers(degree) => (1..=*degree as i32)
                .map(|power| values.iter().map(|x| x.powi(power)).collect())
                .collect(),
            Kind::Polynomial(polynomial, _) => polynomial.columns(&values),
            Kind::Smooth { centre, .. } => vec![values.iter().map(|x| x - centre).collect()],
            Kind::Number | Kind::Factor(_) => return Values::Numbers(vec![values]),
        };
        Values::Numbers(columns.into_iter().map(Arc::new).collect())
    }
}
