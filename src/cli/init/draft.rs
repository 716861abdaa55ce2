//! Writes a guess as a commented spec.

use super::guess::{Guess, MOST_LEVELS, Shape};
use crate::formula::Expr;
use crate::report::escape::one_line;
use crate::report::number::counted;

const MOST_COLUMNS_LISTED: usize = 60;

pub(super) fn spec(title: &str, path: &str, shapes: &[Shape], guess: &Guess) -> String {
    let mut columns: String = shapes
        .iter()
        .take(MOST_COLUMNS_LISTED)
        .map(describe)
        .collect();
    if shapes.len() > MOST_COLUMNS_LISTED {
        columns += &format!("#   and {} more\n", shapes.len() - MOST_COLUMNS_LISTED);
    }
    let (title, path, models) = (scalar(title), scalar(path), models(guess));
    let outcome = one_line(&scalar(guess.outcome.name)).into_owned();
    format!(
        "\
# A first spec. `tierfit build` turns it into a report, and `tierfit check` validates it.
title: {title}

# The columns:
{columns}data:
  path: {path}  # from this file's folder
  # missing: [-999]                  # codes for a missing value, beside an empty cell and NA
  # factors: {{arm: [control, drug]}}  # the order of levels; the first is the reference
  # steps:
  #   - filter: age >= 18
  #   - derive: {{within: 'center(age, school)'}}

# These are guessed from the shape of the columns. Replace them with your own question.
# Formulas are those of R's lme4: (1 | group) is a random intercept, (x | group) adds a slope.
models:
{models}
# Words for readers, in place of the columns' names:
# labels:
#   {outcome}: The outcome
"
    )
}

fn models(guess: &Guess) -> String {
    let name = |column: &str| format!("{:#}", Expr::column(column));
    let groups = guess
        .group
        .map_or(String::new(), |group| format!(" + (1 | {})", name(group)));
    let formula = scalar(&format!("{} ~ 1{groups}", name(guess.outcome.name)));
    let family = guess.outcome.family();
    let mut text = format!(
        "  empty:\n    formula: {formula}\n    family: {}  # or one such as poisson, ordinal or hazard\n",
        family.name()
    );
    if family.has_trials() {
        text += &format!(
            "    event: {}  # the level whose probability is modelled\n",
            scalar(&guess.outcome.levels[1])
        );
    }
    if let Some(predictor) = guess.predictor {
        let formula = scalar(&format!(". ~ . + {}", name(predictor)));
        text += &format!(
            "  full:\n    extends: empty  # takes its keys; a dot stands for its side of the formula\n    formula: {formula}\n"
        );
        text += "\n# To rank the models:\n# selection:\n#   best: {compare: [empty, full]}\n";
    }
    text
}

fn describe(shape: &Shape) -> String {
    let contents = match &shape.levels[..] {
        [] => "empty".to_owned(),

        levels
            if !shape.is_numeric()
                && levels.len() <= MOST_LEVELS
                && shape.column.len() >= 5 * levels.len() =>
        {
            levels.join(", ")
        }
        levels => format!(
            "{}, with {}",
            shape.column.kind(),
            counted(levels.len(), "distinct value")
        ),
    };
    let missing = match shape.column.n_missing() {
        0 => String::new(),
        count => format!("; {count} missing"),
    };
    let line = format!("{}: {contents}{missing}", shape.name);
    format!("#   {}\n", line.replace(breaks_yaml, " "))
}

/// Whether YAML forbids a character, or takes it for the end of a line.
fn breaks_yaml(letter: char) -> bool {
    letter.is_control()
        || matches!(
            letter,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Text as a YAML value on one line, in quotes only if it needs them.
fn scalar(text: &str) -> String {
    let written = serde_yaml::to_string(text).unwrap_or_default();
    match written.trim_end() {
        line if !line.contains(breaks_yaml) => line.to_owned(),
        _ => serde_json::Value::from(text).to_string(),
    }
}
