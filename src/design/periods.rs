//! Expands people or spells into the person-periods of a hazard model.

use std::sync::Arc;

use super::limits::{MAX_PERIOD, MAX_PERSON_PERIODS};
use super::matrices::Observed;
use super::numbers::Numbers;
use crate::data::{Column, Table, matched};
use crate::formula::Expr;
use crate::spec::Model;
use crate::{Error, Result};

/// Which person and period each row of a hazard model is.
#[derive(Debug, Clone, PartialEq)]
pub struct Periods {
    /// The column of [`super::Design::frame`] that holds each row's own period, and that new rows
    /// need too. It is the one that `Surv()` names, so a term such as `treated:period` changes
    /// with time.
    pub column: String,
    /// The periods in which someone is at risk, rising. They are the first fixed columns.
    pub at_risk: Vec<u32>,
    /// Each row's period.
    pub period: Vec<u32>,
    /// Each row's person or spell, as a position in [`super::Rows::used`].
    pub spell: Vec<u32>,
}

/// The arguments of `Surv()`.
pub(super) struct Surv<'a> {
    start: Option<&'a Expr>,
    stop: &'a Expr,
    pub(super) status: &'a Expr,
}

impl<'a> Surv<'a> {
    pub(super) fn of(outcome: &'a Expr) -> Result<Self> {
        let surv = match outcome.as_call("Surv") {
            Some(arguments @ [_, _]) => matched("Surv", arguments, ["time", "event"], [])
                .map(|([stop, status], [])| Self { start: None, stop, status }),
            Some(arguments @ [_, _, _]) => matched("Surv", arguments, ["time", "time2", "event"], [])
                .map(|([start, stop, status], [])| Self { start: Some(start), stop, status }),
            _ => Err(Error::new("the outcome of `family: hazard` is `Surv(period, status)` or `Surv(start, stop, status)`")
                .help("for data that already has one row a person and period, use `family: binomial`")),
        };
        surv.map_err(|error| error.spanning(outcome.span.clone()))
    }

    /// Each spell's last period before entry, and its last period at risk.
    fn spells(&self, frame: &Table) -> Result<Vec<(u32, u32)>> {
        let read = |expr, least: f64| {
            let help = "number the periods 1, 2, 3…, as in `ceiling(days / 30)`";
            let whole = format!("this must be a whole number of periods, {least} or more");
            Numbers::read(expr, frame)?
                .require(
                    |period| period >= least && period.fract() == 0.0,
                    &whole,
                    help,
                )?
                .require(
                    |period| period <= MAX_PERIOD as f64,
                    &format!("the limit is {MAX_PERIOD} periods"),
                    help,
                )
                .map(Numbers::into_vec)
        };
        let stops = read(self.stop, 1.0)?;
        let Some(start) = self.start else {
            return Ok(stops.iter().map(|&stop| (0, stop as u32)).collect());
        };
        let starts = read(start, 0.0)?;
        if let Some(row) = (0..stops.len()).find(|&row| starts[row] >= stops[row]) {
            let error = Error::new(format!(
                "a spell must end after it starts, but `{start}` is {} and `{}` is {}",
                starts[row], self.stop, stops[row]
            ))
            .help("a spell covers the periods after its start: period 3 alone is from 2 to 3");
            return Err(frame.blame(row, error.spanning(start.span.clone())));
        }
        Ok(starts
            .iter()
            .zip(&stops)
            .map(|(&start, &stop)| (start as u32, stop as u32))
            .collect())
    }

    /// Refuses a predictor that knows how its row's spell ends.
    fn check_predictors(&self, model: &Model, period_column: &str, frame: &Table) -> Result<()> {
        let columns = |expr: &Expr| -> Vec<&str> {
            expr.columns()
                .into_iter()
                .flat_map(|name| frame.resolve(name))
                .collect()
        };
        let known_at_entry = self.start.map(columns).unwrap_or_default();
        let ending = [columns(self.stop), columns(self.status)].concat();
        let foresees = |part: &&Expr| {
            let name = part.as_column().and_then(|name| frame.resolve(name).ok());
            name.is_some_and(|name| {
                name != period_column && ending.contains(&name) && !known_at_entry.contains(&name)
            })
        };
        match model.formula.predictors().flat_map(Expr::descendants).find(foresees) {
            None => Ok(()),
            Some(part) => Err(Error::new(format!("`{part}` says how or when a spell ends, so it cannot predict that"))
                .help("for an effect that changes with time, `derive` the period as a column, and use that in `Surv()` and in the term")
                .spanning(part.span.clone())),
        }
    }
}

impl Periods {
    /// Replaces each row of the frame and the outcome by one for each period at risk.
    pub(super) fn expand(
        model: &Model,
        frame: &mut Table,
        observed: &mut Observed,
    ) -> Result<Self> {
        let periods = Self::of(model, frame).map_err(|error| error.about("formula"))?;
        let spells: Vec<usize> = periods.spell.iter().map(|&spell| spell as usize).collect();
        let ends = |row: usize| spells.get(row + 1) != Some(&spells[row]);
        observed.outcome = (0..spells.len())
            .map(|row| {
                if ends(row) {
                    observed.outcome[spells[row]]
                } else {
                    0.0
                }
            })
            .collect();
        if let Some(frequencies) = &mut observed.weights.frequencies {
            *frequencies = spells.iter().map(|&spell| frequencies[spell]).collect();
        }
        let numbers = periods.period.iter().copied().map(f64::from).collect();
        *frame = frame
            .select(&spells)
            .with(&periods.column, Column::Numeric(Arc::new(numbers)));
        Ok(periods)
    }

    fn of(model: &Model, frame: &Table) -> Result<Self> {
        let outcome = model
            .formula
            .response
            .as_ref()
            .expect("the outcome has been read");
        let surv = Surv::of(outcome)?;
        let column = surv
            .stop
            .as_column()
            .map_or(Ok("(period)"), |name| frame.resolve(name))?
            .to_owned();
        surv.check_predictors(model, &column, frame)?;
        let spells = surv.spells(frame)?;
        let total: usize = spells
            .iter()
            .map(|(start, stop)| (stop - start) as usize)
            .sum();
        if total > MAX_PERSON_PERIODS {
            return Err(Error::new(format!(
                "this expands into {total} person-periods, and the limit is {MAX_PERSON_PERIODS}"
            ))
            .help("use longer periods, as in `ceiling(days / 30)`")
            .spanning(outcome.span.clone()));
        }
        let (mut period, mut spell) = (Vec::with_capacity(total), Vec::with_capacity(total));
        for (number, (start, stop)) in (0..).zip(spells) {
            period.extend(start + 1..=stop);
            spell.resize(period.len(), number);
        }
        let mut occupied = [false; MAX_PERIOD + 1];
        period
            .iter()
            .for_each(|&period| occupied[period as usize] = true);
        let at_risk = (0..)
            .zip(occupied)
            .filter_map(|(period, occupied)| occupied.then_some(period))
            .collect();
        Ok(Self {
            column,
            at_risk,
            period,
            spell,
        })
    }
}
