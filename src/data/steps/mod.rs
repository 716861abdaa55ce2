//! The steps that change a table. `filter` is [`Table::filter`].

mod join;
mod lengthen;

pub(super) use join::join;
pub(super) use lengthen::{lengthen, suffix};

use indexmap::IndexSet;

use super::Table;
use super::table::Variable;
use crate::Result;
use crate::formula::Expr;

/// Adds the column that an expression calculates, in place of any of exactly this name.
pub(super) fn derive(table: &mut Table, name: &str, text: &str) -> Result<()> {
    let expr = Expr::parse(text)?;
    let mut variable = match expr.as_column() {
        // A copy keeps its text, its label and any doubt about its cells.
        Some(copied) => {
            (table.variable(copied).cloned()).map_err(|e| e.spanning(expr.span.clone()))?
        }
        None => Variable {
            fault: table.refuse_far_codes(&expr, 0..table.n_rows).err(),
            ..Variable::new(name, table.evaluate(&expr)?)
        },
    };
    let mut sources = IndexSet::new();
    for used in expr
        .columns()
        .into_iter()
        .filter_map(|used| table.variable(used).ok())
    {
        sources.insert(used.name.clone());
        sources.extend(used.sources.iter().cloned());
    }
    variable.sources = sources.into_iter().collect();
    variable.name = name.into();
    variable.derivation = Some(table.define(&expr)?);
    table.insert(variable);
    Ok(())
}
