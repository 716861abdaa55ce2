//! Turns the columns `score0`, `score1`... into rows, as Stata's `reshape long` does.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::data::cells::{self, Rules};
use crate::data::names::folded;
use crate::data::table::Variable;
use crate::data::{Column, Factor, Table, check_rows};
use crate::spec::Lengthen;
use crate::{Error, Result};

/// The most cells that lengthening may make.
const MAX_CELLS: usize = 500_000_000;

/// What follows the stub in a wide column's name: its number, or its place among the `listed`.
/// A space, a point, a hyphen or an underscore may stand between the two.
pub(in crate::data) fn suffix(header: &str, stub: &str, listed: &[String]) -> Option<f64> {
    let header = folded(header);
    let rest = header.strip_prefix(&folded(stub))?;
    let bare = rest.strip_prefix(['_', '.', ' ', '-']).unwrap_or(rest);
    if !listed.is_empty() {
        let place = |ending: &str| listed.iter().position(|word| folded(word) == ending);
        return place(rest).or_else(|| place(bare)).map(|at| at as f64);
    }
    let is_number = bare.len() < 16
        && bare
            .strip_prefix('-')
            .unwrap_or(bare)
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.');
    bare.parse().ok().filter(|_| is_number)
}

/// Lengthens the table, and describes what was done.
pub(in crate::data) fn lengthen(table: &mut Table, keys: &Lengthen) -> Result<String> {
    let (wide, kept) = sort_columns(table, keys)?;
    let mut occasions: Vec<f64> = wide.iter().flatten().map(|(suffix, _)| *suffix).collect();
    occasions.sort_by(f64::total_cmp);
    occasions.dedup();
    let n_rows = table.n_rows.saturating_mul(occasions.len());
    check_rows(n_rows)?;
    if n_rows.saturating_mul(kept.len() + wide.len() + 1) > MAX_CELLS {
        return Err(Error::new(format!(
            "this would make more than {MAX_CELLS} cells, the limit"
        )));
    }
    let rows: Vec<usize> = (0..n_rows).map(|row| row / occasions.len()).collect();
    let mut narrow = table.clone();
    let is_kept = |name: &String| kept.iter().any(|other| other.name == *name);
    let names = table.variables.iter().map(|variable| &variable.name);
    narrow.remove(names.filter(|name| !is_kept(name)));
    let mut long = narrow.select(&rows);
    let index = index(keys, &occasions)?;
    let (first, last) = (index.text(0), index.text(occasions.len() - 1));
    let turns: Vec<usize> = (0..n_rows).map(|row| row % occasions.len()).collect();
    long.insert(Variable::new(&keys.index, index.select(&turns)));
    for (stub, columns) in keys.stubs.iter().zip(&wide) {
        let by_suffix: HashMap<u64, &Variable> =
            columns.iter().map(|(at, it)| (at.to_bits(), it)).collect();
        let parts: Vec<_> = occasions
            .iter()
            .map(|at| by_suffix.get(&at.to_bits()).copied())
            .collect();
        let stacked = stack(stub, &parts, &long);
        long.insert(stacked);
    }
    *table = long;
    let [first, last] = [first, last].map(Option::unwrap_or_default);
    Ok(format!(
        "{} by {}, from {first} to {last}",
        keys.stubs.join(", "),
        keys.index
    ))
}

/// One stub's columns, each with its suffix.
type Wide = Vec<(f64, Variable)>;

/// The columns of each stub, and those that belong to none.
fn sort_columns(table: &Table, keys: &Lengthen) -> Result<(Vec<Wide>, Vec<Variable>)> {
    let mut wide = vec![Wide::new(); keys.stubs.len()];
    let mut kept = Vec::new();
    let mut seen = HashMap::new();
    for variable in &table.variables {
        let fit = |(at, stub): (usize, &String)| {
            Some((
                stub.len(),
                at,
                suffix(&variable.name, stub, &keys.suffixes)?,
            ))
        };
        let Some((_, stub, suffix)) = keys
            .stubs
            .iter()
            .enumerate()
            .filter_map(fit)
            .max_by_key(|fit| fit.0)
        else {
            kept.push(variable.clone());
            continue;
        };
        if let Some(twin) = seen.insert((stub, suffix.to_bits()), &variable.name) {
            let error = Error::new(format!(
                "`{twin}` and `{}` would fill the same rows",
                variable.name
            ));
            return Err(error.help("rename one of them in the file").about("stubs"));
        }
        wide[stub].push((suffix, variable.clone()));
    }
    for (stub, columns) in keys.stubs.iter().zip(&wide) {
        if columns.is_empty() {
            let ending = keys.suffixes.first().map_or("1", String::as_str);
            let error = Error::new(format!("the data has no columns such as `{stub}{ending}`"));
            let starts_alike = |name: &String| folded(name).starts_with(&folded(stub));
            return Err(match table.unread.iter().find(|name| starts_alike(name)) {
                Some(name) => error.help(format!(
                    "for names such as `{name}`, list the endings under `suffixes`"
                )),
                None => {
                    let names = table.names().chain(table.unread.iter().map(String::as_str));
                    let stubs =
                        names.map(|name| name.trim_end_matches(|c: char| c.is_ascii_digit()));
                    error.suggest(stub, indexmap::IndexSet::<&str>::from_iter(stubs))
                }
            }
            .about("stubs"));
        }
    }
    for (stub, columns) in keys
        .stubs
        .iter()
        .zip(&wide)
        .filter(|_| keys.suffixes.is_empty())
    {
        check_endings(table, stub, columns).map_err(|error| error.about("stubs"))?;
    }
    let new_names = keys.stubs.iter().map(|stub| (stub, "stubs"));
    for (name, key) in new_names.chain([(&keys.index, "index")]) {
        if kept.iter().any(|variable| variable.name == *name) {
            let error = Error::new(format!("the data already has a column `{name}`"));
            return Err(error.help("rename one of the two").about(key));
        }
    }
    Ok((wide, kept))
}

/// Refuses numbered columns of which one would get the wrong number, or be left out unnoticed.
fn check_endings(table: &Table, stub: &str, columns: &Wide) -> Result<()> {
    let ending = |name: &str| Some(folded(name).strip_prefix(&folded(stub))?.to_owned());
    let names = || columns.iter().map(|(_, variable)| &variable.name);
    let has_hyphen = |name: &&String| ending(name).is_some_and(|ending| ending.starts_with('-'));
    if let Some(name) = names()
        .find(has_hyphen)
        .filter(|_| !names().all(|name| has_hyphen(&name)))
    {
        let error = Error::new(format!(
            "the hyphen in `{name}` could be a minus sign, since other columns have none"
        ));
        return Err(error.help("list the endings, as in `suffixes: [-1, 0, 1]`"));
    }
    let is_lost = |name: &&String| {
        let ending = ending(name).unwrap_or_default();
        let number = ending
            .trim_start_matches(['_', '.', ' ', '-'])
            .split(|c: char| !c.is_ascii_digit())
            .next();
        let number = number.and_then(|number| number.parse::<f64>().ok());
        number.is_some_and(|number| columns.iter().all(|(suffix, _)| suffix.trunc() != number))
    };
    match table.unread.iter().find(is_lost) {
        Some(name) => Err(Error::new(format!(
            "`{name}` looks like one of the columns of `{stub}`, but has more after its number"
        ))
        .help("rename it in the file; or, if it is not one, list the endings under `suffixes`")),
        None => Ok(()),
    }
}

/// The index's value on each occasion.
fn index(keys: &Lengthen, occasions: &[f64]) -> Result<Column> {
    let listed = &keys.suffixes;
    if listed.is_empty() {
        return Ok(occasions.to_vec().into());
    }
    if let Some(absent) = (0..listed.len()).find(|&at| occasions.get(at) != Some(&(at as f64))) {
        let error = Error::new(format!(
            "no stub has a column that ends in `{}`",
            listed[absent]
        ));
        return Err(error.about("suffixes"));
    }
    let number = |word: &String| word.parse().ok().filter(|value: &f64| value.is_finite());
    Ok(
        match listed.iter().map(number).collect::<Option<Vec<f64>>>() {
            Some(numbers) => numbers.into(),
            None => Column::Factor(Factor {
                declared: true,
                ..Factor::new(listed.to_vec(), (0..listed.len() as u32).collect())
            }),
        },
    )
}

/// Takes a value from each part in turn. An absent part gives missing values.
fn interleave<T: Copy>(parts: &[Option<Arc<Vec<T>>>], n_rows: usize, missing: T) -> Vec<T> {
    let value = |row: usize| {
        parts[row % parts.len()]
            .as_ref()
            .map_or(missing, |part| part[row / parts.len()])
    };
    (0..n_rows).map(value).collect()
}

/// One column from one on each occasion. Each was typed alone, so their kinds may differ.
fn stack(name: &str, parts: &[Option<&Variable>], long: &Table) -> Variable {
    let has_values = |part: &&Variable| part.column.n_missing() < part.column.len();
    let parts: Vec<Option<&Variable>> = parts.iter().map(|part| part.filter(has_values)).collect();
    let present = || parts.iter().flatten();
    let all = |test: fn(&Column) -> bool| present().all(|part| test(&part.column));
    let texts = || stack_texts(&parts, long.n_rows);
    let numbers: Vec<_> = parts.iter().map(|part| (*part)?.column.numbers()).collect();
    let values = || interleave(&numbers, long.n_rows, f64::NAN);
    let all_have_numbers = numbers.iter().flatten().count() == present().count();
    let mut stacked = if all(|column| matches!(column, Column::Numeric(_))) {
        Variable::new(name, values())
    } else if all(|column| matches!(column, Column::Date(_))) {
        Variable::new(name, Column::Date(Arc::new(values())))
    } else if all(|column| matches!(column, Column::Factor(factor) if factor.declared)) {
        Variable::new(name, texts())
    } else if all_have_numbers
        && all(|column| matches!(column, Column::Numeric(_) | Column::Factor(_)))
    {
        Variable::new(name, values())
    } else {
        cells::interpret(
            name,
            &texts(),
            &Rules::default(),
            &cells::by_itself,
            &|row, error| long.blame(row, error),
        )
        .0
    };
    if present().any(|part| part.spelling.is_some()) && !matches!(stacked.column, Column::Factor(_))
    {
        stacked.spelling = Some(texts());
    }
    stacked.fault = present()
        .find_map(|part| part.fault.clone())
        .or(stacked.fault);
    stacked.far_codes = present().flat_map(|part| part.far_codes.clone()).collect();
    stacked.sources = present().flat_map(|part| part.sources.clone()).collect();
    stacked
}

/// The parts as written, with their levels in the order of their numbers if they all have one.
fn stack_texts(parts: &[Option<&Variable>], n_rows: usize) -> Factor {
    let mut levels: IndexMap<String, Option<f64>> = IndexMap::new();
    let mut declared = true;
    let mut recode = |part: &Variable| {
        let factor = part.as_written();
        declared &= factor.declared;
        let mut code = |(at, level): (usize, &String)| {
            let number = factor.numbers.as_ref().map(|numbers| numbers[at]);
            let entry = levels.entry(level.clone());
            let code = entry.index() as u32;
            entry
                .and_modify(|known| *known = known.filter(|_| *known == number))
                .or_insert(number);
            code
        };
        let codes: Vec<u32> = factor.levels.iter().enumerate().map(&mut code).collect();
        Arc::new(factor.spread(&codes, Factor::MISSING))
    };
    let codes: Vec<_> = parts.iter().map(|part| part.map(&mut recode)).collect();
    let numbers: Option<Vec<f64>> = levels.values().copied().collect();
    let factor = Factor::new(
        levels.into_keys().collect(),
        interleave(&codes, n_rows, Factor::MISSING),
    );
    match numbers {
        Some(numbers) => Factor { declared, ..factor }.in_order_of(numbers),
        None if declared => Factor { declared, ..factor },
        None => factor.alphabetical(),
    }
}
