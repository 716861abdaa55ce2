//! Walks two sets of results side by side, and lists the values that differ.

use serde_json::{Map, Value};

use super::{draws, is_estimate, keys_of_both, members, tolerance};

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
            true => {
                // A model, an effect or a coefficient that was not there is no mere field.
                let is_entry =
                    self.path.len() == 2 && self.new.is_object() && self.path[0] != "data";
                let is_coefficient = self.path.get(2).is_some_and(|key| key == "coefficients")
                    && self.path.len() <= 4;
                self.old.is_null() && self.path[0] != "findings" && !is_entry && !is_coefficient
            }
            false => self
                .fields
                .iter()
                .all(|field| self.old.get(field).is_none()),
        }
    }
}

pub(super) fn changes(old: &Value, new: &Value, redrawn: &[String]) -> Vec<Change> {
    let mut walk = Walk {
        redrawn: redrawn
            .iter()
            .map(|id| (id.as_str(), &new["models"][id]))
            .collect(),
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
    /// The id and the new results of each posterior whose draws differ.
    redrawn: Vec<(&'a str, &'a Value)>,
    path: Vec<String>,
    changes: Vec<Change>,
}

#[derive(Clone, Copy, Default)]
struct Context<'a> {
    /// The size against which a number near zero is judged.
    scale: Option<f64>,
    /// The effective sample size, where the numbers here come from draws that differ.
    draws: Option<f64>,
    /// Whether those draws could make another model the best of this selection.
    is_near_tie: bool,
    /// The new object that these numbers are in.
    holder: Option<&'a Value>,
}

impl Walk<'_> {
    fn visit<'v>(&mut self, key: &str, old: &Value, new: &'v Value, mut context: Context<'v>) {
        self.path.push(key.to_owned());
        if self.path.len() == 2 {
            context.draws = self.draws_behind(key, new);
            context.is_near_tie =
                (context.draws).is_some_and(|draws| draws::is_near_tie(old, new, draws));
        }
        match (old, new) {
            _ if old == new || (context.draws.is_some() && draws::is_of_the_run(key)) => {}
            _ if is_estimate(old) && is_estimate(new) => self.visit_estimate(old, new, context),
            (Value::Object(_), Value::Object(_))
                if key == "covariance" && old["names"] == new["names"] =>
            {
                self.visit_covariance(&old["lower"], &new["lower"], context.draws);
            }
            (Value::Object(_), Value::Object(_)) => {
                context.holder = Some(new);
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

    /// The effective sample size of a model, a selection or an effect that rests on other draws.
    fn draws_behind(&self, key: &str, entry: &Value) -> Option<f64> {
        let is_behind = |id: &str| match self.path[0] == "models" {
            true => id == key || (entry["method"] == "bayes" && mentions(entry, id)),
            false => mentions(entry, id),
        };
        let behind = self.redrawn.iter().filter(|(id, _)| is_behind(id));
        let mut models = behind.map(|(_, model)| *model).peekable();
        models.peek()?;
        Some(draws::fewest_draws(models))
    }

    fn visit_estimate<'v>(&mut self, old: &Value, new: &'v Value, mut context: Context<'v>) {
        context.scale = new["std_error"].as_f64();
        context.holder = Some(new);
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

    /// A covariance is judged against its two standard deviations, whatever their units.
    fn visit_covariance(&mut self, old: &Value, new: &Value, draws: Option<f64>) {
        let std_dev = |at: usize| new[at][at].as_f64().map(f64::sqrt);
        let entry_agrees = |row: usize, column: usize| {
            let scale = std_dev(row).zip(std_dev(column)).map(|(a, b)| a * b);
            let (old, new) = (&old[row][column], &new[row][column]);
            match (old.as_f64().zip(new.as_f64()), scale.zip(draws)) {
                // A variance has twice the relative error of a standard deviation.
                (Some((old, new)), Some((scale, draws))) => {
                    (old - new).abs() <= 4.0 * scale * draws::allowance(draws)
                }
                _ => agree(
                    "lower",
                    old,
                    new,
                    Context {
                        scale,
                        ..Context::default()
                    },
                ),
            }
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

fn agree(key: &str, old: &Value, new: &Value, context: Context<'_>) -> bool {
    match (old, new) {
        _ if old == new || (context.draws.is_some() && draws::is_of_the_run(key)) => true,
        _ if context.is_near_tie && matches!(key, "best" | "best_model") => true,
        // The best model alone has no standard error of its distance from the best.
        (Value::Null, _) | (_, Value::Null) if context.is_near_tie && key == "delta_std_error" => {
            true
        }
        (Value::Number(old), Value::Number(new)) if old.is_f64() || new.is_f64() => {
            let both = old.as_f64().zip(new.as_f64());
            both.is_some_and(|(old, new)| match context.draws.zip(context.holder) {
                Some((draws, holder)) => draws::agree(key, old, new, holder, draws),
                None => tolerance::agree(key, old, new, context.scale),
            })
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
