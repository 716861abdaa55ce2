//! The structure that was found in a model's rows, in words.

use indexmap::{IndexMap, IndexSet};

use super::View;
use crate::report::number::count;
use crate::report::wording::listed;

impl View<'_> {
    /// The groups and their sizes, which nest and which cross, and the level of each predictor.
    pub(super) fn structure(&self) -> String {
        let (context, model) = (self.context, self.model);
        let label = |name: &str| context.grouping(model, name);
        let mut sentences = Vec::new();
        for (name, grouping) in &model.random {
            let [fewest, most] =
                [grouping.sizes.min, grouping.sizes.max].map(|size| count(size as usize));
            let sizes = if fewest == most {
                most
            } else {
                format!("{fewest} to {most}")
            };
            let within = match &grouping.nested_in[..] {
                [] => String::new(),
                outer => format!(
                    ", nested in {}",
                    listed(outer.iter().map(|outer| label(outer)))
                ),
            };
            sentences.push(format!(
                "The {} groups of {} have {sizes} observations each{within}.",
                count(grouping.n_levels),
                label(name)
            ));
        }
        for (position, (name, grouping)) in model.random.iter().enumerate() {
            let later = model.random.iter().skip(position + 1);
            let crossed = later.filter(|(other, its)| {
                !grouping.nested_in.contains(other) && !its.nested_in.contains(name)
            });
            let crossed: Vec<String> = crossed.map(|(other, _)| label(other)).collect();
            if !crossed.is_empty() {
                sentences.push(format!(
                    "The groups of {} are crossed with those of {}: a label that recurs is taken to be the same group.",
                    label(name),
                    listed(crossed)
                ));
            }
        }

        let mut by_level: IndexMap<Option<&String>, IndexSet<String>> = IndexMap::new();
        for variable in model
            .coefficients
            .values()
            .flat_map(|coefficient| &coefficient.meaning.variables)
        {
            let names = by_level
                .entry(variable.constant_within.as_ref())
                .or_default();
            names.insert(context.expression(&variable.name, &variable.columns));
        }
        for (level, names) in by_level.iter().filter(|_| !model.random.is_empty()) {
            sentences.push(match level {
                Some(grouping) => format!(
                    "Varying only between the groups of {}: {}.",
                    label(grouping),
                    listed(names)
                ),
                None => format!("Varying within groups: {}.", listed(names)),
            });
        }
        sentences.join(" ")
    }
}
