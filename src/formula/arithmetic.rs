//! Reads an expression by precedence climbing, with R's order of operators.

use super::MAX_CHAIN;
use super::expr::{Argument, Expr, ExprKind, Operator, Prefix};
use super::tokens::{Cursor, Token};
use crate::{Error, Result};

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 9;
const OPERAND: u8 = 11;

/// An operator and how tightly it binds.
fn binary(token: &Token) -> Option<(Operator, u8)> {
    let Token::Symbol(symbol) = token else {
        return None;
    };
    Some(match *symbol {
        "|" | "||" => (Operator::Or, 1),
        "&" | "&&" => (Operator::And, 2),
        "==" => (Operator::Equal, COMPARISON),
        "!=" => (Operator::Unequal, COMPARISON),
        "<" => (Operator::Less, COMPARISON),
        "<=" => (Operator::AtMost, COMPARISON),
        ">" => (Operator::Greater, COMPARISON),
        ">=" => (Operator::AtLeast, COMPARISON),
        "+" => (Operator::Add, 5),
        "-" => (Operator::Subtract, 5),
        "*" => (Operator::Multiply, 6),
        "/" => (Operator::Divide, 6),
        "%%" => (Operator::Remainder, 7),
        "%/%" => (Operator::Quotient, 7),
        "%in%" => (Operator::In, 7),
        ":" => (Operator::Through, 8),
        "^" => (Operator::Power, 10),
        _ => return None,
    })
}

pub(super) fn expression(cursor: &mut Cursor<'_>) -> Result<Expr> {
    Ok(binding(cursor, 0)?.expr)
}

/// A name or a call, and none of the operators after it.
pub(super) fn variable(cursor: &mut Cursor<'_>) -> Result<Expr> {
    Ok(binding(cursor, OPERAND)?.expr)
}

/// An expression and the height of its tree, which bounds every recursion over it.
struct Tree {
    expr: Expr,
    height: usize,
}

fn tree(cursor: &Cursor<'_>, start: usize, kind: ExprKind, below: usize) -> Result<Tree> {
    let span = cursor.since(start);
    if below >= MAX_CHAIN {
        let message = format!("this chains more than {MAX_CHAIN} operations, the limit");
        return Err(Error::new(message)
            .help("`derive` it in parts, or test for many values with `%in%`")
            .spanning(span));
    }
    Ok(Tree {
        expr: Expr { kind, span },
        height: below + 1,
    })
}

/// An operand, and the operators after it that bind at least as tightly as `least`.
fn binding(cursor: &mut Cursor<'_>, least: u8) -> Result<Tree> {
    cursor.descend()?;
    let start = cursor.span().start;
    let mut left = operand(cursor)?;
    let mut compared = false;
    while let Some((operator, power)) = binary(cursor.peek()).filter(|found| found.1 >= least) {
        if power == COMPARISON && std::mem::replace(&mut compared, true) {
            return Err(Error::new("comparisons cannot be chained")
                .help("join two with `&`, as in `1 < x & x < 5`")
                .spanning(cursor.span()));
        }
        cursor.advance();
        let from_the_left = operator != Operator::Power;
        let right = binding(cursor, power + u8::from(from_the_left))?;
        let below = left.height.max(right.height);
        let kind = ExprKind::Binary(operator, Box::new(left.expr), Box::new(right.expr));
        left = tree(cursor, start, kind, below)?;
    }
    cursor.ascend();
    Ok(left)
}

fn operand(cursor: &mut Cursor<'_>) -> Result<Tree> {
    let span = cursor.span();
    let kind = match cursor.peek().clone() {
        Token::Name(name) if *cursor.ahead(1) == Token::Symbol("(") => return call(cursor, name),
        Token::Name(name) => ExprKind::Column(name),
        Token::Number(value) => ExprKind::Number(value, cursor.text[span.clone()].into()),
        Token::Text(text) => ExprKind::Text(text),
        Token::Keyword("NA") => ExprKind::Missing,
        Token::Keyword(".") => ExprKind::Column(".".into()),
        Token::Keyword(word) => ExprKind::Logical(word == "TRUE"),
        Token::Symbol("(") => {
            cursor.advance();
            let inner = binding(cursor, 0)?;
            cursor.close(span.start)?;
            let kind = ExprKind::Brackets(Box::new(inner.expr));
            return tree(cursor, span.start, kind, inner.height);
        }
        Token::Symbol(symbol @ ("+" | "-" | "!")) => {
            let (prefix, power) = match symbol {
                "+" => (Prefix::Plus, SIGN),
                "-" => (Prefix::Minus, SIGN),
                _ => (Prefix::Not, NOT),
            };
            cursor.advance();
            let inner = binding(cursor, power)?;
            let kind = ExprKind::Prefixed(prefix, Box::new(inner.expr));
            return tree(cursor, span.start, kind, inner.height);
        }
        Token::Symbol(_) | Token::End => return Err(cursor.expected_value()),
    };
    cursor.advance();
    tree(cursor, span.start, kind, 0)
}

fn call(cursor: &mut Cursor<'_>, function: String) -> Result<Tree> {
    let start = cursor.span().start;
    cursor.advance();
    let opening = cursor.span().start;
    cursor.advance();
    let mut arguments = Vec::new();
    let mut below = 0;
    let mut more = !cursor.at(")");
    while more {
        let name = match (cursor.peek(), cursor.ahead(1)) {
            (Token::Name(name) | Token::Text(name), Token::Symbol("=")) => Some(name.clone()),
            (Token::Number(_), Token::Symbol("=")) => Some(cursor.text[cursor.span()].into()),
            _ => None,
        };
        if name.is_some() {
            cursor.advance();
            cursor.advance();
        }
        let value = binding(cursor, 0)?;
        below = value.height.max(below);
        arguments.push(Argument {
            name,
            value: value.expr,
        });
        more = cursor.take(",");
    }
    cursor.close(opening)?;
    tree(cursor, start, ExprKind::Call(function, arguments), below)
}

impl Expr {
    /// Reads an expression, such as a `filter`.
    pub fn parse(text: &str) -> Result<Self> {
        let mut cursor = Cursor::new(text)?;
        let expr = expression(&mut cursor)?;
        cursor.finish()?;
        Ok(expr)
    }
}
