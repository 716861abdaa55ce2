//! Decides the order of day, month and year in a column of dates.

use super::dates::{date, is_dotted};
use crate::Error;
use crate::data::date_text;
use crate::spec::DateOrder;

type Days = Vec<Option<f64>>;

/// The day of each of a column's distinct cells that is a date, unless the order is in doubt.
pub(super) fn days(name: &str, cells: &[String], stated: Option<DateOrder>) -> Result<Days, Doubt> {
    let read = |order| Days::from_iter(cells.iter().map(|text| date(text, order)));
    let count = |days: &Days| days.iter().flatten().count();
    let (mut days, mut other) = (read(DateOrder::DayFirst), read(DateOrder::MonthFirst));
    match stated {
        Some(DateOrder::YearFirst) => days = read(DateOrder::YearFirst),
        Some(DateOrder::MonthFirst) => std::mem::swap(&mut days, &mut other),
        None if count(&other) > count(&days) => std::mem::swap(&mut days, &mut other),
        _ => {}
    }
    let all = || 0..cells.len();
    let doubt = |at: usize, predicate: &str, help: &str| {
        Err((
            at,
            Error::new(format!("`{}` in `{name}` {predicate}", cells[at])).help(help),
        ))
    };
    let either = |at: usize, rival: &Days| {
        let [first, second] = [days[at], rival[at]].map(|day| date_text(day.unwrap_or(0.0)));
        format!("could be {first} or {second}")
    };
    let help = "beside the file's `path`, write `dates: day_first`, `dates: month_first` or `dates: year_first`";
    if stated.is_none() && count(&days) == cells.len() {
        let is_open = |&at: &usize| days[at] != other[at] && !is_dotted(&cells[at]);
        if let Some(at) = all().find(is_open).filter(|_| count(&other) == cells.len()) {
            return doubt(at, &either(at, &other), help);
        }
        // Nearly any `14/03/20` could have its year first. That is a real rival only where it puts
        // the dates closer together, since days that are taken for years scatter them.
        let rival = read(DateOrder::YearFirst);
        if count(&rival) == cells.len()
            && span(&rival) < span(&days)
            && let Some(at) = all().find(|&at| days[at] != rival[at])
        {
            return doubt(at, &either(at, &rival), help);
        }
    }
    match days.iter().position(Option::is_none) {
        Some(at) if all().all(|at| days[at].or(other[at]).is_some()) => doubt(
            at,
            "has its day and month the other way round",
            "write every date in one order, the one that any `dates` key states",
        ),
        _ => Ok(days),
    }
}

fn span(days: &Days) -> f64 {
    let known = || days.iter().flatten().copied();
    known().fold(f64::NEG_INFINITY, f64::max) - known().fold(f64::INFINITY, f64::min)
}

/// A level that cannot be read, and why.
pub(super) type Doubt = (usize, Error);
