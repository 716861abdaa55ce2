//! Which terms lie beneath which: main effects under an interaction, and low powers under high ones.

use std::collections::BTreeMap;

use crate::data::is_summary;
use crate::design::{Design, TermLayout};
use crate::formula::{Expr, ExprKind, Operator, Prefix};

/// A term as a product of powers. Shifting or rescaling a variable leaves it the same.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Powers(BTreeMap<String, u32>);

/// Whether an expression has one value for all the rows.
fn is_constant(expr: &Expr) -> bool {
    let is_row_by_row = |call: &Expr| call.as_call("scale").or(call.as_call("center")).is_some();
    match &expr.kind {
        ExprKind::Column(_) => false,
        _ => {
            (is_summary(expr) && !is_row_by_row(expr))
                || expr.children().into_iter().all(is_constant)
        }
    }
}

impl Powers {
    pub(super) fn of(design: &Design, term: &TermLayout) -> Self {
        let mut powers = Self::default();
        for variable in term
            .variables
            .iter()
            .map(|&variable| &design.variables[variable])
        {
            match variable.is_polynomial() {
                true => powers.multiply(&variable.operand, variable.width() as u32),
                false => powers.multiply(&variable.expr, 1),
            }
        }
        powers
    }

    fn multiply(&mut self, expr: &Expr, power: u32) {
        use Operator::{Add, Divide, Multiply, Power, Subtract};
        let whole = |exponent: &Expr| {
            exponent
                .as_number()
                .filter(|n| *n >= 1.0 && n.fract() == 0.0)
        };
        match &expr.kind {
            ExprKind::Brackets(inner) | ExprKind::Prefixed(Prefix::Plus | Prefix::Minus, inner) => {
                self.multiply(inner, power)
            }
            ExprKind::Call(function, arguments)
                if let ("I" | "scale" | "center", [x, ..]) =
                    (function.as_str(), &arguments[..]) =>
            {
                self.multiply(&x.value, power);
            }
            ExprKind::Binary(Power, base, exponent) if let Some(exponent) = whole(exponent) => {
                self.multiply(base, power.saturating_mul(exponent as u32));
            }
            ExprKind::Binary(Add | Subtract | Multiply | Divide, x, constant)
                if is_constant(constant) =>
            {
                self.multiply(x, power)
            }
            ExprKind::Binary(Add | Subtract | Multiply, constant, x) if is_constant(constant) => {
                self.multiply(x, power)
            }
            ExprKind::Binary(Multiply, left, right) => [left, right]
                .into_iter()
                .for_each(|x| self.multiply(x, power)),
            _ => {
                let total = self.0.entry(format!("{expr:#}")).or_default();
                *total = total.saturating_add(power);
            }
        }
    }

    /// The sum of the powers. A term's is higher than that of any beneath it.
    pub(super) fn degree(&self) -> u64 {
        self.0.values().copied().map(u64::from).sum()
    }

    /// Whether this term divides the other, and is not the same.
    pub(super) fn is_beneath(&self, other: &Self) -> bool {
        self.0
            .iter()
            .all(|(base, power)| other.0.get(base).is_some_and(|higher| higher >= power))
            && self != other
    }
}
