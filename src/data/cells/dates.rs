//! Dates, in the usual spellings.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;

use crate::data::column::SECONDS_A_DAY;
use crate::spec::DateOrder;

/// Spellings with one meaning, once `/`, `.`, `,` and spaces are written as `-`.
const YEAR_FIRST: [&str; 1] = ["%Y-%m-%d"];
const MONTH_NAMED: [&str; 5] = ["%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y", "%Y-%b-%d"];
const TIMES: [&str; 6] = [
    "%H:%M:%S%.f",
    "%H:%M",
    "%I:%M:%S %p",
    "%I:%M %p",
    "%H:%M:%S%.f UTC",
    "%H:%M:%S%.fZ",
];

/// The days since 1970 of a date that needs no order of day and month to be stated.
pub(in crate::data) fn iso_date(text: &str) -> Option<f64> {
    let read = |order| date(text.trim(), order);
    read(DateOrder::DayFirst).filter(|&days| read(DateOrder::MonthFirst) == Some(days))
}

/// The days since 1970 of a date, with its time of day if it has one.
pub(super) fn date(text: &str, order: DateOrder) -> Option<f64> {
    if !(6..=40).contains(&text.len()) || !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let Some(colon) = text.find(':') else {
        return day(text, order);
    };
    if let Ok(instant) = text.parse::<jiff::Timestamp>() {
        return Some(instant.as_duration().as_secs_f64() / SECONDS_A_DAY);
    }
    let gap = text[..colon].rfind([' ', 'T'])?;
    let time = TIMES
        .iter()
        .find_map(|format| Time::strptime(format, &text[gap + 1..]).ok())?;
    let seconds = time.duration_since(Time::midnight()).as_secs_f64();
    Some((day(&text[..gap], order)? * SECONDS_A_DAY + seconds) / SECONDS_A_DAY)
}

fn day(text: &str, order: DateOrder) -> Option<f64> {
    let parts: Vec<&str> = text
        .split(['/', '-', '.', ',', ' '])
        .filter(|part| !part.is_empty())
        .collect();
    let is_year = |part: &str| part.len() == 4 && part.bytes().all(|byte| byte.is_ascii_digit());
    let has_name = text.contains(char::is_alphabetic);
    // Only slashes leave the order open: `03.04.2020` is 3 April wherever dots are written.
    let day_first = order == DateOrder::DayFirst;
    let formats: &[&str] = match parts[..] {
        [_, _, last] if has_name && last.len() == 2 && !is_year(parts[0]) => &["%d-%b-%y"],
        [_, _, _] if has_name => &MONTH_NAMED,
        [only] if only.starts_with(|c: char| c.is_ascii_digit()) && has_name => &["%d%b%Y"],
        [first, _, _] if is_year(first) => &YEAR_FIRST,
        [_, _, last] if is_year(last) && (day_first || text.contains('.')) => &["%d-%m-%Y"],
        [_, _, last] if is_year(last) => &["%m-%d-%Y"],
        [_, _, last] if last.len() == 2 && text.contains('/') && day_first => &["%d-%m-%y"],
        [_, _, last] if last.len() == 2 && text.contains('/') => &["%m-%d-%y"],
        [first, second, last]
            if [first, second, last].map(str::len) == [2; 3] && text.contains('.') =>
        {
            &["%d-%m-%y"]
        }
        _ => return None,
    };
    let joined = parts.join("-");
    let read = |format: &&str| BrokenDownTime::parse(format, &joined).ok()?.to_date().ok();
    let date = formats
        .iter()
        .find_map(read)
        .filter(|date| date.year() >= 1000)?;
    Some(
        date.duration_since(Date::constant(1970, 1, 1))
            .as_secs_f64()
            / SECONDS_A_DAY,
    )
}
