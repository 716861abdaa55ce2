//! The syntax tree of an expression, and the name that R gives it.

use std::fmt;
use std::ops::Range;

use super::tokens::is_plain_name;

/// A calculation on columns, such as `log(dose + 1)`.
///
/// It displays as R names its coefficient, without backticks; `{:#}` gives text that parses.
/// Two expressions are equal when they differ only in spacing and position.
#[derive(Debug, Clone)]
pub struct Expr {
    /// What is calculated.
    pub kind: ExprKind,
    /// The bytes of the text that it was read from.
    pub span: Range<usize>,
}

/// The forms of an [`Expr`].
#[derive(Debug, Clone, PartialEq)]
pub enum ExprKind {
    /// A column's name.
    Column(String),
    /// A number, and its spelling.
    Number(f64, String),
    /// Quoted text.
    Text(String),
    /// `TRUE` or `FALSE`.
    Logical(bool),
    /// `NA`.
    Missing,
    /// Brackets, which are kept because they are part of the name.
    Brackets(Box<Expr>),
    /// A sign or a negation.
    Prefixed(Prefix, Box<Expr>),
    /// An operator and its left and right operands.
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// A function's name and its arguments.
    Call(String, Vec<Argument>),
}

/// One argument of a call.
#[derive(Debug, Clone, PartialEq)]
pub struct Argument {
    /// The `raw` of `raw = TRUE`.
    pub name: Option<String>,
    /// What is passed.
    pub value: Expr,
}

/// An operator with one operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    /// `+`
    Plus,
    /// `-`
    Minus,
    /// `!`
    Not,
}

/// An operator with two operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    /// `|`
    Or,
    /// `&`
    And,
    /// `==`
    Equal,
    /// `!=`
    Unequal,
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `>`
    Greater,
    /// `>=`
    AtLeast,
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `%%`
    Remainder,
    /// `%/%`
    Quotient,
    /// `%in%`
    In,
    /// `:`, the whole numbers from one operand to the other.
    Through,
    /// `^`
    Power,
}

impl Operator {
    /// The symbol, with the spaces that R puts around it.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Or => " | ",
            Self::And => " & ",
            Self::Equal => " == ",
            Self::Unequal => " != ",
            Self::Less => " < ",
            Self::AtMost => " <= ",
            Self::Greater => " > ",
            Self::AtLeast => " >= ",
            Self::Add => " + ",
            Self::Subtract => " - ",
            Self::Multiply => " * ",
            Self::Divide => "/",
            Self::Remainder => "%%",
            Self::Quotient => "%/%",
            Self::In => " %in% ",
            Self::Through => ":",
            Self::Power => "^",
        }
    }
}

impl Expr {
    /// The expression that is just this column.
    pub fn column(name: impl Into<String>) -> Self {
        let name = name.into();
        Self {
            span: 0..name.len(),
            kind: ExprKind::Column(name),
        }
    }

    /// The column's name, if this is nothing more than a column.
    pub fn as_column(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Column(name) => Some(name),
            _ => None,
        }
    }

    /// The value, if this is a number as written, perhaps with a sign or in brackets.
    pub fn as_number(&self) -> Option<f64> {
        match &self.kind {
            ExprKind::Number(value, _) => Some(*value),
            ExprKind::Brackets(inner) | ExprKind::Prefixed(Prefix::Plus, inner) => {
                inner.as_number()
            }
            ExprKind::Prefixed(Prefix::Minus, inner) => inner.as_number().map(|value| -value),
            _ => None,
        }
    }

    /// The arguments, if this is a call of `function`.
    pub fn as_call(&self, function: &str) -> Option<&[Argument]> {
        match &self.kind {
            ExprKind::Call(name, arguments) if name == function => Some(arguments),
            _ => None,
        }
    }

    /// The expressions directly inside this one, from left to right.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Brackets(inner) | ExprKind::Prefixed(_, inner) => vec![inner],
            ExprKind::Binary(_, left, right) => vec![left, right],
            ExprKind::Call(_, arguments) => arguments.iter().map(|each| &each.value).collect(),
            _ => Vec::new(),
        }
    }

    /// This expression and all those inside it, each before its children.
    pub fn descendants(&self) -> impl Iterator<Item = &Expr> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let next = waiting.pop()?;
            waiting.extend(next.children().into_iter().rev());
            Some(next)
        })
    }

    /// Changes each expression inside this one, and then this one.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Expr)) {
        match &mut self.kind {
            ExprKind::Brackets(inner) | ExprKind::Prefixed(_, inner) => inner.rewrite(change),
            ExprKind::Binary(_, left, right) => {
                left.rewrite(change);
                right.rewrite(change);
            }
            ExprKind::Call(_, arguments) => {
                for argument in arguments {
                    argument.value.rewrite(change);
                }
            }
            _ => {}
        }
        change(self);
    }

    /// The distinct columns that it uses, in the order written.
    pub fn columns(&self) -> Vec<&str> {
        distinct_columns([self])
    }
}

pub(super) fn distinct_columns<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<&'a str> {
    let names: indexmap::IndexSet<&str> = exprs
        .into_iter()
        .flat_map(Expr::descendants)
        .filter_map(Expr::as_column)
        .collect();
    names.into_iter().collect()
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ExprKind::Column(name) => write_name(name, out),
            ExprKind::Number(_, spelling) => out.write_str(spelling),
            ExprKind::Text(text) => write_quoted(text, '"', out),
            ExprKind::Logical(true) => out.write_str("TRUE"),
            ExprKind::Logical(false) => out.write_str("FALSE"),
            ExprKind::Missing => out.write_str("NA"),
            ExprKind::Brackets(inner) => {
                out.write_str("(")?;
                inner.fmt(out)?;
                out.write_str(")")
            }
            ExprKind::Prefixed(prefix, inner) => {
                out.write_str(match prefix {
                    Prefix::Plus => "+",
                    Prefix::Minus => "-",
                    Prefix::Not => "!",
                })?;
                inner.fmt(out)
            }
            ExprKind::Binary(operator, left, right) => {
                left.fmt(out)?;
                out.write_str(operator.spelling())?;
                right.fmt(out)
            }
            ExprKind::Call(function, arguments) => {
                write_name(function, out)?;
                out.write_str("(")?;
                write_joined(arguments, ", ", out)?;
                out.write_str(")")
            }
        }
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.name {
            write_name(name, out)?;
            out.write_str(" = ")?;
        }
        self.value.fmt(out)
    }
}

/// Writes each item with the formatter's own flags, so that `{:#}` reaches every name.
pub(super) fn write_joined<T: fmt::Display>(
    items: &[T],
    separator: &str,
    out: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    for (position, item) in items.iter().enumerate() {
        if position > 0 {
            out.write_str(separator)?;
        }
        item.fmt(out)?;
    }
    Ok(())
}

fn write_name(name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    if out.alternate() && !is_plain_name(name) {
        write_quoted(name, '`', out)
    } else {
        out.write_str(name)
    }
}

fn write_quoted(text: &str, quote: char, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let escaped = text
        .replace('\\', r"\\")
        .replace(quote, &format!("\\{quote}"));
    write!(out, "{quote}{escaped}{quote}")
}
