//! Dates, in the usual spellings.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;

use crate::data::column::SECONDS_A_DAY;
use crate::spec::DateOrder;

/// Spellings with one meaning, once `/`, `.`, `,` and spaces are written as `-`.
const MONTH_NAMED: [&str; 5] = ["%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y", "%Y-%b-%d"];
const WEEKDAY_NAMED: [&str; 4] = ["%A-%B-%d-%Y", "%A-%d-%B-%Y", "%a-%b-%d-%Y", "%a-%d-%b-%Y"];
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
    match (read(DateOrder::DayFirst), read(DateOrder::MonthFirst)) {
        (Some(days), Some(other)) => (days == other || is_dotted(text)).then_some(days),
        (days, other) => days.or(other),
    }
}

/// Dates with dots, such as `03.04.2020`, have the day first in every country that writes them.
pub(super) fn is_dotted(text: &str) -> bool {
    text.matches('.').count() >= 2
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
    // SAS puts a colon between the date and the time.
    let gap = text[..colon].rfind([' ', 'T']).unwrap_or(colon);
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
    let is_short = |part: &str| part.len() == 2;
    let has_name = text.contains(char::is_alphabetic);
    let formats: &[&str] = match (&parts[..], order) {
        ([first, _, last], _) if has_name && is_short(last) && !is_year(first) => &["%d-%b-%y"],
        ([_, _, _], _) if has_name => &MONTH_NAMED,
        ([_, _, _, _], _) if has_name => &WEEKDAY_NAMED,
        ([only], _) if has_name && only.starts_with(|c: char| c.is_ascii_digit()) => &["%d%b%Y"],
        ([first, _, _], _) if is_year(first) => &["%Y-%m-%d"],
        ([_, _, last], DateOrder::DayFirst) if is_year(last) => &["%d-%m-%Y"],
        ([_, _, last], DateOrder::MonthFirst) if is_year(last) => &["%m-%d-%Y"],
        // `1.2.10` is a version, and `1/2/10` a date.
        ([first, second, last], _)
            if is_short(last)
                && (text.contains('/')
                    || (is_short(first) && is_short(second) && !text.contains(' '))) =>
        {
            match order {
                DateOrder::DayFirst => &["%d-%m-%y"],
                DateOrder::MonthFirst => &["%m-%d-%y"],
                DateOrder::YearFirst => &["%y-%m-%d"],
            }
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
