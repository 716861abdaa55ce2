//! Walks two sets of results side by side, and lists the values that differ.

use serde_json::{Map, Value};

use super::{is_estimate, keys_of_both, members, tolerance};

/// A value that differs. A missing one is null.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    /// The keys that lead to it in `results.json`.
    pub path: Vec<String>,
    /// What it was. For an estimate, this is the whole estimate with its uncertainty.
    pub old: Value,
    /// What it is.
    pub new: Value,
    /// For an estimate, its fields that differ.
    pub fields: Vec<String>,
}

impl Change {
    /// Whether it could be only that a later release writes more.
    pub(super) fn is_new_field(&self) -> bool {
        match self.fields.is_empty() {
            true => self.old.is_null() && self.path[0] != "findings",
            false => self
                .fields
                .iter()
                .all(|field| self.old.get(field).is_none()),
        }
    }
}

pub(super) fn changes(old: &Value, new: &Value, redrawn: &[String]) -> Vec<Change> {
    let mut walk = Walk {
        redrawn,
        path: Vec::new(),
        changes: Vec::new(),
    };
    for key in keys_of_both(old, new) {
        match key.as_str() {
            "provenance" | "format_version" => {}
            "findings" => walk.visit(
                key,
                &by_subject(&old[key]),
                &by_subject(&new[key]),
                Context::default(),
            ),
            _ => walk.visit(key, &old[key], &new[key], Context::default()),
        }
    }
    walk.changes
}

/// Findings by what they are about. Their messages hold rounded numbers, and are left out.
fn by_subject(findings: &Value) -> Value {
    let mut kinds = Map::new();
    for finding in findings.as_array().into_iter().flatten() {
        let word = |key: &str| finding[key].as_str().unwrap_or("");
        let severity = match finding.get("accepted") {
            Some(_) => format!("accepted {}", word("severity")),
            None => word("severity").to_owned(),
        };
        let kind = kinds
            .entry(format!("{} in {}", word("code"), word("subject")))
            .or_insert(Value::Null);
        *kind = kind
            .as_str()
            .map_or(severity.clone(), |earlier| format!("{earlier}, {severity}"))
            .into();
    }
    kinds.into()
}

struct Walk<'a> {
    redrawn: &'a [String],
    path: Vec<String>,
    changes: Vec<Change>,
}

#[derive(Clone, Copy, Default)]
struct Context {
    /// The size against which a number near zero is judged.
    scale: Option<f64>,
    /// Whether the numbers here come from draws that differ.
    is_redrawn: bool,
}

impl Walk<'_> {
    fn visit(&mut self, key: &str, old: &Value, new: &Value, mut context: Context) {
        self.path.push(key.to_owned());
        if self.path.len() == 2 {
            let names = |id: &String| {
                if self.path[0] == "models" && id == key {
                    true
                } else {
                    mentions(new, id)
                }
            };
            let is_other_model = self.path[0] == "models" && new["method"] != "bayes";
            context.is_redrawn = !is_other_model && self.redrawn.iter().any(names);
        }
        match (old, new) {
            _ if old == new => {}
            _ if is_estimate(old) && is_estimate(new) => self.visit_estimate(old, new, context),
            (Value::Object(_), Value::Object(_))
                if key == "covariance" && !context.is_redrawn && old["names"] == new["names"] =>
            {
                self.visit_covariance(&old["lower"], &new["lower"]);
            }
            (Value::Object(_), Value::Object(_)) => {
                keys_of_both(old, new)
                    .for_each(|key| self.visit(key, &old[key], &new[key], context));
            }
            (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
                for (position, (old, new)) in before.iter().zip(after).enumerate() {
                    self.visit(&position.to_string(), old, new, context);
                }
            }
            _ if agree(key, old, new, context) => {}
            _ => self.record(old, new, Vec::new()),
        }
        self.path.pop();
    }

    fn visit_estimate(&mut self, old: &Value, new: &Value, mut context: Context) {
        context.scale = new["std_error"].as_f64();
        context.is_redrawn &= tolerance::agree_as_draws(old, new);
        let (parts, plain): (Vec<_>, Vec<_>) =
            keys_of_both(old, new).partition(|key| new[key].is_object() || new[key].is_array());
        let moved = plain
            .into_iter()
            .filter(|key| !agree(key, &old[key], &new[key], context));
        let fields: Vec<String> = moved.cloned().collect();
        if !fields.is_empty() {
            self.record(old, new, fields);
        }
        parts
            .into_iter()
            .for_each(|key| self.visit(key, &old[key], &new[key], context));
    }

    /// A covariance is judged against its two deviations, whatever their units.
    fn visit_covariance(&mut self, old: &Value, new: &Value) {
        let deviation = |at: usize| new[at][at].as_f64().map(f64::sqrt);
        let entry_agrees = |row: usize, column: usize| {
            let scale = deviation(row).zip(deviation(column)).map(|(a, b)| a * b);
            agree(
                "lower",
                &old[row][column],
                &new[row][column],
                Context {
                    scale,
                    is_redrawn: false,
                },
            )
        };
        let size = new.as_array().map_or(0, Vec::len);
        if !(0..size).all(|row| (0..=row).all(|column| entry_agrees(row, column))) {
            self.record(old, new, Vec::new());
        }
    }

    fn record(&mut self, old: &Value, new: &Value, fields: Vec<String>) {
        self.changes.push(Change {
            path: self.path.clone(),
            old: old.clone(),
            new: new.clone(),
            fields,
        });
    }
}

fn agree(key: &str, old: &Value, new: &Value, context: Context) -> bool {
    match (old, new) {
        _ if old == new => true,
        // Which rows stand out, and which of two tied models leads, differs with the draws.
        _ if context.is_redrawn => !matches!(
            key,
            "n_obs" | "n_params" | "n_levels" | "formula" | "method"
        ),
        (Value::Number(old), Value::Number(new)) if old.is_f64() || new.is_f64() => {
            let both = old.as_f64().zip(new.as_f64());
            both.is_some_and(|(old, new)| tolerance::agree(key, old, new, context.scale))
        }
        // Sentences may be reworded, and the numbers in them are compared where they stand alone.
        (Value::String(old), Value::String(new)) => {
            key != "title"
                && [old, new]
                    .iter()
                    .all(|text| text.ends_with('.') && text.contains(' ') && !text.contains('~'))
        }
        _ => false,
    }
}

/// Whether a selection or an effect names this model.
fn mentions(value: &Value, id: &str) -> bool {
    members(value).any(|(_, member)| member == id || member.get(id).is_some())
}
