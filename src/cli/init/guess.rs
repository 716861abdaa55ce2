//! Guesses a first model from the shape of the columns. It only has to be a fair start.

use crate::data::{Column, Table};
use crate::spec::FamilyName;

/// The fewest groups whose variance is worth estimating.
const FEWEST_GROUPS: usize = 5;
/// The most levels of a factor that is offered as a predictor or an outcome.
pub(super) const MOST_LEVELS: usize = 8;

const GROUP_WORDS: [&str; 20] = [
    "id",
    "school",
    "subject",
    "group",
    "class",
    "cluster",
    "site",
    "patient",
    "person",
    "participant",
    "county",
    "district",
    "region",
    "country",
    "clinic",
    "hospital",
    "family",
    "batch",
    "herd",
    "plant",
];
const OUTCOME_WORDS: [&str; 10] = [
    "y", "outcome", "response", "score", "rating", "reaction", "ach", "yield", "count", "rt",
];

/// A first model.
#[derive(Debug, Clone, Copy)]
pub(super) struct Guess<'a> {
    pub(super) outcome: &'a Shape<'a>,
    pub(super) predictor: Option<&'a str>,
    pub(super) group: Option<&'a str>,
}

/// What a column looks like.
#[derive(Debug)]
pub(super) struct Shape<'a> {
    pub(super) name: &'a str,
    pub(super) column: &'a Column,
    /// Its distinct values, in order.
    pub(super) levels: Vec<String>,
    n_present: usize,
    is_whole: bool,
}

/// The shapes of the columns that can be used.
pub(super) fn shapes(table: &Table) -> Vec<Shape<'_>> {
    let shape = |name| {
        let column = table.column(name).ok()?;
        Some(Shape {
            name,
            column,
            levels: column.to_factor().without_unused().levels.to_vec(),
            n_present: column.len() - column.n_missing(),
            is_whole: column
                .numbers()
                .is_none_or(|values| values.iter().all(|x| x.is_nan() || x.fract() == 0.0)),
        })
    };
    table
        .names()
        .filter(|name| !name.is_empty())
        .filter_map(shape)
        .collect()
}

impl Shape<'_> {
    /// The family that suits it as an outcome.
    pub(super) fn family(&self) -> FamilyName {
        match self.levels.len() {
            2 => FamilyName::Binomial,
            _ if self.is_numeric() => FamilyName::Gaussian,
            _ => FamilyName::Multinomial,
        }
    }

    pub(super) fn is_numeric(&self) -> bool {
        matches!(self.column, Column::Numeric(_))
    }

    fn is_called(&self, words: &[&str]) -> bool {
        let name = self.name.to_lowercase();
        let parts: Vec<&str> = name.split(|letter: char| !letter.is_alphabetic()).collect();
        words.iter().any(|word| {
            parts.contains(word)
                || (word.len() > 2 && (name.starts_with(word) || name.ends_with(word)))
        })
    }

    fn is_id(&self) -> bool {
        self.is_whole && (self.is_called(&GROUP_WORDS) || self.name.to_lowercase().ends_with("id"))
    }

    fn could_group(&self) -> bool {
        let is_text = matches!(self.column, Column::Factor(_));
        (FEWEST_GROUPS..=self.n_present / 2).contains(&self.levels.len())
            && (self.is_id() || is_text)
    }

    fn is_measure(&self) -> bool {
        let numbers_rows = self.is_whole
            && self.levels.len() == self.n_present
            && self.levels.last() == Some(&self.n_present.to_string());
        let is_few = self.levels.len() <= MOST_LEVELS.min(self.n_present / 2);
        self.levels.len() > 1 && !numbers_rows && (self.is_numeric() || is_few)
    }
}

/// Models to try, the fullest first.
pub(super) fn guesses<'a>(shapes: &'a [Shape<'a>]) -> Vec<Guess<'a>> {
    let group = shapes
        .iter()
        .filter(|shape| shape.could_group())
        .min_by_key(|shape| !shape.is_id());
    let group = group.map(|shape| shape.name);
    let mut measures: Vec<&Shape> = shapes
        .iter()
        .filter(|shape| shape.is_measure() && Some(shape.name) != group)
        .collect();
    measures.sort_by_key(|shape| shape.is_id());
    let mut outcomes = measures.clone();
    outcomes.sort_by_key(|shape| {
        let is_continuous = shape.is_numeric() && shape.levels.len() > 2 * MOST_LEVELS;
        (
            shape.is_id(),
            !shape.is_called(&OUTCOME_WORDS),
            !is_continuous,
            !shape.is_numeric(),
            shape.is_whole,
        )
    });
    let mut guesses = Vec::new();
    for outcome in outcomes.into_iter().take(3) {
        let predictor = measures
            .iter()
            .find(|shape| shape.name != outcome.name && !shape.is_id());
        let predictor = predictor.map(|shape| shape.name);
        for (predictor, group) in [
            (predictor, group),
            (None, group),
            (predictor, None),
            (None, None),
        ] {
            guesses.push(Guess {
                outcome,
                predictor,
                group,
            });
        }
    }
    guesses
}
