//! The part of the script that reads the files and repeats the steps.

use indexmap::IndexSet;

use super::syntax::{name, step_expression, text, texts};
use crate::build::Plan;
use crate::build::provenance::shown_path;
use crate::data::{Column, FileRead, Format};
use crate::formula::Expr;
use crate::spec::{DataFile, DateOrder, Step, Unmatched};

/// Code that leaves the prepared data in `d`.
pub(super) fn prepare(plan: &Plan) -> String {
    let (spec, mut files) = (&plan.spec, plan.files.iter());
    let mut next_file = |keys: &DataFile| {
        files
            .next()
            .map_or(String::new(), |file| read(keys, file, plan))
    };
    let mut code = format!("d <- {}\n", next_file(&spec.data.file()));
    for step in &spec.data.steps {
        code += &match step {
            Step::Lengthen(long) => {
                let suffixes = texts(long.suffixes.iter());
                format!(
                    "d <- lengthen(d, {}, {}, {suffixes})\n",
                    texts(long.stubs.iter()),
                    text(&long.index)
                )
            }
            Step::Join(join) => {
                let (keys, keep) = (
                    texts(join.on.iter()),
                    if join.unmatched == Unmatched::Keep {
                        "TRUE"
                    } else {
                        "FALSE"
                    },
                );
                format!(
                    "other <- {}\nd <- join(d, other, {keys}, keep_unmatched = {keep})\n",
                    next_file(&join.file())
                )
            }
            Step::Filter(condition) => {
                evaluated(plan, condition, |code| format!("d <- subset(d, {code})\n"))
            }
            Step::Derive(columns) => {
                let derive = |(column, value): (&String, &String)| {
                    evaluated(plan, value, |code| {
                        format!("d${} <- with(d, {code})\n", name(column))
                    })
                };
                columns.iter().map(derive).collect()
            }
        };
    }
    code += &format!("expect_rows(d, {})\n", plan.table.n_rows());
    code += &settle_columns(plan);
    if spec.same_rows {
        code += "\n# Every model is fitted on the rows that all of them can use.\n";
        let lines: IndexSet<String> = spec
            .models
            .values()
            .map(|model| format!("d <- {}\n", super::models::usable(model)))
            .collect();
        code.extend(lines);
    }
    code
}

fn read(keys: &DataFile, file: &FileRead, plan: &Plan) -> String {
    let path = format!("file.path(folder, {})", text(shown_path(&file.path)));
    let skipped = |header_line: usize| {
        let lines = (1..header_line).chain(keys.skip_lines.iter().copied());
        lines
            .map(|line| line.to_string())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut options = Vec::new();
    let cells = match &file.format {
        Format::Text {
            delimiter,
            decimal,
            encoding,
            header_line,
            ..
        } => {
            if *decimal == crate::spec::DecimalMark::Comma {
                options.push("decimal = \",\"".to_owned());
            }
            let separator = text(char::from(delimiter.byte()).to_string().trim_matches(' '));
            format!(
                "read_text({path}, {separator}, {}, skip = c({}))",
                text(encoding),
                skipped(*header_line)
            )
        }
        Format::Excel { sheet, header_line } => format!(
            "read_sheet({path}, {}, skip = c({}))",
            text(sheet),
            skipped(*header_line)
        ),
        Format::Spss => format!("read_labelled(haven::read_sav({path}))"),
        Format::Stata => format!("read_labelled(haven::read_dta({path}))"),
    };
    let marks = &keys.missing;
    if !marks.everywhere.is_empty() {
        options.push(format!("missing = {}", texts(marks.everywhere.iter())));
    }
    if !marks.by_column.is_empty() {
        let columns: Vec<_> = marks
            .by_column
            .iter()
            .map(|(column, marks)| format!("{} = {}", text(column), texts(marks.iter())))
            .collect();
        options.push(format!("missing_in = list({})", columns.join(", ")));
    }
    if keys.dates == Some(DateOrder::MonthFirst) {
        options.push("month_first = TRUE".to_owned());
    }
    let groupings: IndexSet<&str> = plan
        .spec
        .models
        .values()
        .flat_map(|model| model.formula.grouping_columns())
        .collect();
    if !groupings.is_empty() {
        options.push(format!("ids = {}", texts(groupings)));
    }
    format!(
        "typed(\n  {}\n)",
        [cells]
            .into_iter()
            .chain(options)
            .collect::<Vec<_>>()
            .join(",\n  ")
    )
}

/// The line that evaluates a step's expression, after those that ready its columns.
fn evaluated(plan: &Plan, source: &str, line: impl Fn(&str) -> String) -> String {
    let Ok(expr) = Expr::parse(source) else {
        return String::new();
    };
    let ready = |column: &str| {
        let order = plan
            .spec
            .data
            .factors
            .get(column)
            .filter(|levels| !levels.is_empty());
        let own = format!("d${}", name(column));
        let ordered =
            order.map(|levels| format!("{own} <- in_order({own}, {})\n", texts(levels.iter())));
        respelt(plan, column) + &ordered.unwrap_or_default()
    };
    expr.columns().into_iter().map(ready).collect::<String>() + &line(&step_expression(&expr))
}

/// tierfit finds a column in another letter case, and R does not.
fn respelt(plan: &Plan, column: &str) -> String {
    match plan.table.resolve(column) {
        Ok(own) if own != column => format!("d${} <- d${}\n", name(column), name(own)),
        _ => String::new(),
    }
}

/// Gives the models' factors their levels in tierfit's order, which no locale changes.
fn settle_columns(plan: &Plan) -> String {
    let (mut used, mut groupings, mut predictors) =
        (IndexSet::new(), IndexSet::new(), IndexSet::new());
    for model in plan.spec.models.values() {
        used.extend(model.columns());
        groupings.extend(model.formula.grouping_columns());
        predictors.extend(model.filter.iter().flat_map(Expr::columns));
        let slopes = model
            .formula
            .random
            .iter()
            .flat_map(|term| term.effects.variables());
        predictors.extend(
            model
                .formula
                .fixed
                .variables()
                .chain(slopes)
                .flat_map(Expr::columns),
        );
    }
    let mut code = String::new();
    for column in used {
        let own = format!("d${}", name(column));
        code += &respelt(plan, column);
        code += &match plan.table.column(column) {
            _ if groupings.contains(column) && !predictors.contains(column) => {
                format!("{own} <- factor({own})\n")
            }
            Ok(Column::Factor(factor)) => format!(
                "{own} <- with_levels({own}, {})\n",
                texts(factor.levels.iter())
            ),
            _ => String::new(),
        };
    }
    code
}
