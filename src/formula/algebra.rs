//! Reads a formula, expanding its terms on the way.
//!
//! From loosest to tightest the operators are `+ -`, `* /`, `%in%`, `:` and `^`, as in R.

use std::ops::Range;

use super::term_set::{Atom, Atoms, Budget, TermSet};
use super::tokens::{Cursor, Token};
use super::{Argument, Expr, ExprKind, Formula, Parts, RandomTerm, Terms, arithmetic};
use crate::{Error, Result};

pub(super) fn parse(text: &str, parent: Option<&Formula>) -> Result<Formula> {
    let mut cursor = Cursor::new(text)?;
    if !cursor.contains(&Token::Symbol("~")) {
        return Err(Error::new("this formula has no `~`")
            .help("write the outcome, `~` and the predictors, as in `y ~ x + (1 | group)`"));
    }
    let inherits = cursor.contains(&Token::Keyword("."));
    let response = response(&mut cursor, parent.filter(|_| inherits))?;
    let mut budget = Budget::new();
    let mut side = Side::new(&mut cursor, &mut budget, parent);
    let mut parts = side.parts()?;
    let written_order = side.atoms.variables();
    cursor.finish()?;
    if let Some(repeat) = parts.predictors().find(|x| Some(*x) == response.as_ref()) {
        return Err(
            Error::new(format!("the outcome `{repeat}` is also a predictor"))
                .help("remove it from the right side")
                .spanning(repeat.span.clone()),
        );
    }
    parts.response = response;
    let text = match inherits {
        true => parts.to_string(),
        false => text.into(),
    };
    // Updates can build on updates, so what they make must keep to the limits too.
    if inherits {
        parse(&text, None).map_err(|error| Error::new(error.details().message.clone()))?;
    }
    Ok(Formula {
        text,
        parts,
        written_order,
    })
}

fn nothing_to_inherit(span: Range<usize>) -> Error {
    Error::new("`.` stands for part of the formula that a model extends, and there is none")
        .help("write the columns out, or name a model with `extends`")
        .spanning(span)
}

fn moved(expr: &Expr, span: &Range<usize>) -> Expr {
    let mut expr = expr.clone();
    expr.rewrite(&mut |inner| inner.span = span.clone());
    expr
}

/// The left side and its `~`.
fn response(cursor: &mut Cursor<'_>, parent: Option<&Formula>) -> Result<Option<Expr>> {
    let inherited = parent.and_then(|parent| parent.response.as_ref());
    let start = cursor.span();
    if cursor.take("~") {
        return Ok(inherited.map(|response| moved(response, &start)));
    }
    let mut response = arithmetic::expression(cursor)?;
    if !cursor.take("~") {
        return Err(cursor.expected_operator());
    }
    let is_dot = |expr: &Expr| expr.as_column() == Some(".");
    let dots = response.descendants().filter(|expr| is_dot(expr)).count();
    if dots > 0 {
        let old = inherited.ok_or_else(|| nothing_to_inherit(response.span.clone()))?;
        Budget::new().spend(dots * old.to_string().len())?;
        let is_operation = matches!(old.kind, ExprKind::Binary(..) | ExprKind::Prefixed(..));
        let needs_brackets = is_operation && !is_dot(&response);
        response.rewrite(&mut |expr| {
            if is_dot(expr) {
                let old = moved(old, &expr.span);
                expr.kind = match needs_brackets {
                    true => ExprKind::Brackets(Box::new(old)),
                    false => old.kind,
                };
            }
        });
    }
    if response.columns().is_empty() {
        return Err(Error::new("the outcome names no column")
            .help("write a name without quotes, or in backticks if it has spaces or signs")
            .spanning(response.span));
    }
    Ok(Some(response))
}

/// Reads one linear predictor: a right side, or one side of a bar.
struct Side<'a, 'text> {
    cursor: &'a mut Cursor<'text>,
    budget: &'a mut Budget,
    parent: Option<&'a Formula>,
    atoms: Atoms,
    intercept: bool,
    /// Whether an odd number of minus signs applies, under which `1` and `0` swap meanings.
    negated: bool,
}

impl<'a, 'text> Side<'a, 'text> {
    fn new(
        cursor: &'a mut Cursor<'text>,
        budget: &'a mut Budget,
        parent: Option<&'a Formula>,
    ) -> Self {
        Self {
            cursor,
            budget,
            parent,
            atoms: Atoms::default(),
            intercept: true,
            negated: false,
        }
    }

    fn parts(&mut self) -> Result<Parts> {
        let terms = self.sum()?;
        let mut parts = self.atoms.sort(&terms, self.budget)?;
        parts.fixed.intercept = self.intercept;
        Ok(parts)
    }

    fn sum(&mut self) -> Result<TermSet> {
        self.cursor.descend()?;
        let mut terms = TermSet::new();
        loop {
            // R allows a sign after an operator, as in `x + -1`, and a sign at the start.
            let mut minus = false;
            while self.cursor.at("+") || self.cursor.at("-") {
                minus ^= self.cursor.at("-");
                self.cursor.advance();
            }
            let start = self.cursor.span().start;
            self.negated ^= minus;
            let next = self.product()?;
            self.negated ^= minus;
            if minus {
                self.remove(&mut terms, &next)
                    .map_err(|error| error.spanning(self.cursor.since(start)))?;
            } else {
                self.budget.add(&mut terms, next)?;
            }
            if !self.cursor.at("+") && !self.cursor.at("-") {
                self.cursor.ascend();
                return Ok(terms);
            }
        }
    }

    /// R ignores the removal of an absent term, and so fits the wrong model after a typo.
    fn remove(&mut self, terms: &mut TermSet, unwanted: &TermSet) -> Result<()> {
        self.budget.spend(terms.len())?;
        if let Some(first) = unwanted.first()
            && unwanted.is_disjoint(terms)
        {
            let label = self.atoms.label(first);
            let present = terms.iter().map(|term| self.atoms.label(term));
            return Err(Error::new(format!("there is no term `{label}` to remove"))
                .help("to subtract one column from another, write `I(a - b)`")
                .suggest(&label, present.filter(|label| label.len() < 200)));
        }
        terms.retain(|term| !unwanted.contains(term));
        Ok(())
    }

    fn product(&mut self) -> Result<TermSet> {
        let mut terms = self.within()?;
        while self.cursor.at("*") || self.cursor.at("/") {
            let crossed = self.cursor.at("*");
            let right = self.right_of(&terms, Self::within)?;
            let higher = if crossed {
                let products = self.budget.interact(&terms, &right)?;
                self.budget.add(&mut terms, right)?;
                products
            } else {
                self.budget.nest(&right, &terms)?
            };
            self.budget.add(&mut terms, higher)?;
        }
        Ok(terms)
    }

    fn within(&mut self) -> Result<TermSet> {
        let mut terms = self.interaction()?;
        while self.cursor.at("%in%") {
            let outer = self.right_of(&terms, Self::interaction)?;
            terms = self.budget.nest(&terms, &outer)?;
        }
        Ok(terms)
    }

    fn interaction(&mut self) -> Result<TermSet> {
        let mut terms = self.power()?;
        while self.cursor.at(":") {
            let right = self.right_of(&terms, Self::power)?;
            terms = self.budget.interact(&terms, &right)?;
        }
        Ok(terms)
    }

    /// Takes an operator and reads its right operand. Both operands must hold terms.
    fn right_of(
        &mut self,
        left: &TermSet,
        read: fn(&mut Self) -> Result<TermSet>,
    ) -> Result<TermSet> {
        let operator = self.cursor.span();
        self.cursor.advance();
        let right = read(self)?;
        if left.is_empty() || right.is_empty() {
            return Err(Error::new("this operator needs a variable on each side")
                .help("put a calculation inside `I()`, as in `I(1/x)`")
                .spanning(operator));
        }
        Ok(right)
    }

    fn power(&mut self) -> Result<TermSet> {
        let start = self.cursor.span().start;
        let base = self.operand()?;
        if !self.cursor.take("^") {
            return Ok(base);
        }
        let order = self.cursor.peek().clone();
        self.cursor.advance();
        let span = self.cursor.since(start);
        let written = &self.cursor.text[span.clone()];
        let error = match order {
            Token::Number(order) if order >= 1.0 && order.fract() == 0.0 => {
                // R reads `x^2` as `x`, which is never what its author meant.
                if base.len() > 1 || order == 1.0 {
                    return self.budget.power(&base, order as usize);
                }
                Error::new("in a formula `^` crosses terms, and here there is only one")
            }
            _ => Error::new("in a formula `^` takes a whole number, the order of the interactions"),
        };
        Err(error
            .help(format!("for a power, write `I({written})`"))
            .spanning(span))
    }

    fn operand(&mut self) -> Result<TermSet> {
        let span = self.cursor.span();
        let written = &self.cursor.text[span.clone()];
        let not_a_term = |help: &str| {
            let error = Error::new(format!("{written} cannot be a term")).help(help);
            Err(error.spanning(span.clone()))
        };
        match *self.cursor.peek() {
            Token::Name(_) => {
                let variable = arithmetic::variable(self.cursor)?;
                if variable.columns().contains(&".") {
                    return Err(Error::new("`.` cannot stand inside a call on the right")
                        .spanning(variable.span));
                }
                let span = variable.span.clone();
                let number = self.atoms.number(Atom::Variable(variable), span);
                Ok(TermSet::from([vec![number]]))
            }
            Token::Number(value) if value == 0.0 || value == 1.0 => {
                self.intercept = (value == 1.0) != self.negated;
                self.cursor.advance();
                Ok(TermSet::new())
            }
            Token::Number(_) => not_a_term("put a calculation inside `I()`, as in `I(2 * x)`"),
            Token::Keyword(".") => {
                self.cursor.advance();
                self.inherited(span)
            }
            Token::Text(_) | Token::Keyword(_) => not_a_term("put a column's name in backticks"),
            Token::Symbol("(") => {
                self.cursor.advance();
                let terms = match self.cursor.bar_in_bracket() {
                    true => self.random(span.start)?,
                    false => self.sum()?,
                };
                self.cursor.close(span.start)?;
                Ok(terms)
            }
            Token::Symbol(_) | Token::End => Err(self.cursor.expected_value()),
        }
    }

    /// The inside of `(effects | groups)`: one random term for each term of the groups.
    fn random(&mut self, start: usize) -> Result<TermSet> {
        let effects = self.side_of_bar()?;
        let correlated = self.cursor.take("|");
        if !correlated && !self.cursor.take("||") {
            return Err(self.cursor.expected_operator());
        }
        let groups = self.side_of_bar()?;
        let span = self.cursor.since(start + 1);
        if groups.terms.is_empty() || (effects.terms.is_empty() && !effects.intercept) {
            return Err(Error::new("a random term needs an effect and a grouping")
                .help("write `(1 | group)` for a random intercept")
                .spanning(span));
        }
        let mut terms = TermSet::new();
        for group in groups.terms {
            self.budget
                .spend(span.len() + effects.variables().count())?;
            let random = RandomTerm {
                effects: effects.clone(),
                group,
                correlated,
            };
            terms.insert(vec![self.atoms.number(Atom::Random(random), span.clone())]);
        }
        Ok(terms)
    }

    fn side_of_bar(&mut self) -> Result<Terms> {
        let start = self.cursor.span().start;
        let parts = Side::new(self.cursor, self.budget, None).parts()?;
        if parts.random.len() + parts.offsets.len() + parts.smooths.len() > 0 {
            return Err(
                Error::new("a random term cannot hold an offset, a smooth or another bar")
                    .spanning(self.cursor.since(start)),
            );
        }
        Ok(parts.fixed)
    }

    /// The parent's right side, for the `.` at `span`.
    fn inherited(&mut self, span: Range<usize>) -> Result<TermSet> {
        let parent = self
            .parent
            .ok_or_else(|| nothing_to_inherit(span.clone()))?;
        let size = parent.text.len() + parent.predictors().count();
        self.budget.spend(size)?;
        self.intercept &= parent.fixed.intercept;
        let variable = |expr: &Expr| Atom::Variable(moved(expr, &span));
        for expr in &parent.written_order {
            self.atoms.number(variable(expr), span.clone());
        }
        let offset = |value: &Expr| {
            let value = value.clone();
            let kind = ExprKind::Call("offset".into(), vec![Argument { name: None, value }]);
            variable(&Expr { kind, span: 0..0 })
        };
        let random = |term: &RandomTerm| {
            let mut term = term.clone();
            for each in term.effects.terms.iter_mut().chain([&mut term.group]) {
                each.variables = each.variables.iter().map(|x| moved(x, &span)).collect();
            }
            Atom::Random(term)
        };
        let fixed = parent.fixed.terms.iter();
        let others = (parent.smooths.iter().map(variable))
            .chain(parent.offsets.iter().map(offset))
            .chain(parent.random.iter().map(random));
        Ok(fixed
            .map(|term| term.variables.iter().map(variable).collect())
            .chain(others.map(|atom| vec![atom]))
            .map(|atoms| self.atoms.term(atoms, &span))
            .collect())
    }
}
