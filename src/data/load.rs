//! Reads a spec's data, and runs its steps.

use std::path::Path;

use indexmap::IndexMap;

use super::declare::Declarations;
use super::read::{FileRead, read};
use super::{Needs, Table, steps};
use crate::Result;
use crate::formula::Expr;
use crate::spec::{Data, Step};

/// The prepared data, and an account of how it was made.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The columns in use, after the steps.
    pub table: Table,
    /// The rows in the first file.
    pub n_rows_read: usize,
    /// One entry a step.
    pub steps: Vec<StepLog>,
    /// The first file, and then the file of each join.
    pub files: Vec<FileRead>,
}

/// What a step did.
#[derive(Debug, Clone, PartialEq)]
pub struct StepLog {
    /// Its key in the spec, such as `filter`.
    pub kind: &'static str,
    /// Its condition, its expressions, or its columns.
    pub description: String,
    /// The rows after it.
    pub n_rows: usize,
    /// The groups after it, in each grouping column of the [`Needs`] that exists by then.
    pub n_groups: IndexMap<String, usize>,
}

/// Reads and prepares data whose paths start from `folder`. Errors name keys under `data`.
pub fn load(data: &Data, folder: &Path, needs: &Needs) -> Result<Loaded> {
    let needs = needs.with_steps(data);
    let (table, file) = read(&data.file(), folder, &needs)?;
    let mut loaded = Loaded {
        n_rows_read: table.n_rows(),
        table,
        steps: Vec::new(),
        files: vec![file],
    };
    let mut declarations = Declarations::of(data);
    for (position, step) in data.steps.iter().enumerate() {
        declarations.apply(&mut loaded.table);
        let description = loaded
            .run(step, folder, &needs, &mut declarations)
            .map_err(|error| step.blame(position, error))?;
        let count = |name: &String| {
            let counts = loaded.table.grouping(name).ok()?.counts();
            Some((name.clone(), counts.iter().filter(|&&n| n > 0).count()))
        };
        loaded.steps.push(StepLog {
            kind: step.key(),
            description,
            n_rows: loaded.table.n_rows(),
            n_groups: needs.groupings.iter().filter_map(count).collect(),
        });
    }
    declarations.finish(&mut loaded.table)?;
    Ok(loaded)
}

impl Loaded {
    /// Runs a step, and describes it.
    fn run(
        &mut self,
        step: &Step,
        folder: &Path,
        needs: &Needs,
        declarations: &mut Declarations<'_>,
    ) -> Result<String> {
        let table = &mut self.table;
        match step {
            Step::Lengthen(keys) => steps::lengthen(table, keys),
            Step::Join(keys) => {
                let (other, file) = read(&keys.file(), folder, needs)?;
                self.files.push(file);
                steps::join(table, &other, keys)
            }
            Step::Filter(condition) => {
                *table = table.filter(&Expr::parse(condition)?)?;
                Ok(condition.trim().into())
            }
            Step::Derive(columns) => {
                for (name, text) in columns {
                    steps::derive(table, name, text).map_err(|error| error.about(name))?;
                    declarations.derived_one();
                    declarations.apply(table);
                }
                let described = columns
                    .iter()
                    .map(|(name, text)| format!("{name} = {}", text.trim()));
                Ok(Vec::from_iter(described).join("; "))
            }
        }
    }
}
