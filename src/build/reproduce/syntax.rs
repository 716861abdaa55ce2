//! Writes names, text and expressions as R, in which the user's text can only ever be text.

use crate::formula::{Expr, ExprKind};
use crate::report::escape::one_line;

const WIDTH: usize = 96;

/// A string literal.
pub(super) fn text(text: &str) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{{{:x}}}", u32::from(letter)),
        _ => letter.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// A vector of strings.
pub(super) fn texts<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| text(item.as_ref())).collect();
    match &items[..] {
        [one] => one.clone(),
        _ => format!("c({})", items.join(", ")),
    }
}

/// A column's name, in backticks if it needs them.
pub(super) fn name(column: &str) -> String {
    format!("{:#}", Expr::column(column))
}

/// Comment lines.
pub(super) fn comment(words: &str) -> String {
    let mut lines = vec!["#".to_owned()];
    for word in one_line(words).split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("# {word}")),
        }
    }
    lines.join("\n") + "\n"
}

/// An expression of a data step or a filter, where summaries skip missing values and take groups.
pub(super) fn step_expression(expr: &Expr) -> String {
    let mut expr = expr.clone();
    expr.rewrite(&mut |part| {
        if crate::data::is_summary(part)
            && let ExprKind::Call(function, arguments) = &mut part.kind
        {
            arguments.retain(|argument| argument.name.is_none());
            *function = format!("group_{function}");
        }
    });
    format!("{expr:#}")
}
