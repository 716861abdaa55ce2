//! The algebra of terms. A term is a set of atoms, and a sum is an ordered set of terms.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};

use super::{Expr, MAX_TERMS, Parts, RandomTerm, Term};
use crate::{Error, Result};

/// The most atoms that expanding one formula may copy, which bounds its time and memory.
const MAX_WORK: usize = 5_000_000;

/// Terms in the order written, each the sorted numbers of its atoms.
pub(super) type TermSet = IndexSet<Vec<usize>>;

/// What the operators of a formula treat as indivisible.
#[derive(Clone)]
pub(super) enum Atom {
    Variable(Expr),
    Random(RandomTerm),
}

/// What is left of [`MAX_WORK`].
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn new() -> Self {
        Self(MAX_WORK)
    }

    pub(super) fn spend(&mut self, work: usize) -> Result<()> {
        self.0 = self.0.checked_sub(work).ok_or_else(too_many_terms)?;
        Ok(())
    }

    /// `left + right`
    pub(super) fn add(&mut self, left: &mut TermSet, right: TermSet) -> Result<()> {
        self.spend(right.len())?;
        left.extend(right);
        check_size(left)
    }

    /// `left:right`
    pub(super) fn interact(&mut self, left: &TermSet, right: &TermSet) -> Result<TermSet> {
        let mut products = TermSet::new();
        for first in left {
            for second in right {
                self.spend(first.len() + second.len())?;
                products.insert(union([first, second]));
            }
            check_size(&products)?;
        }
        Ok(products)
    }

    /// `inner %in% outer`: each inner term, crossed with all the outer variables at once.
    pub(super) fn nest(&mut self, inner: &TermSet, outer: &TermSet) -> Result<TermSet> {
        self.spend(outer.iter().map(Vec::len).sum())?;
        self.interact(inner, &TermSet::from([union(outer)]))
    }

    /// `base^order`
    pub(super) fn power(&mut self, base: &TermSet, order: usize) -> Result<TermSet> {
        let mut terms = base.clone();
        for _ in 1..order.min(base.len()) {
            terms = self.interact(base, &terms)?;
        }
        Ok(terms)
    }
}

fn union<'a>(terms: impl IntoIterator<Item = &'a Vec<usize>>) -> Vec<usize> {
    let mut atoms: Vec<usize> = terms.into_iter().flatten().copied().collect();
    atoms.sort_unstable();
    atoms.dedup();
    atoms
}

fn check_size(terms: &TermSet) -> Result<()> {
    if terms.len() > MAX_TERMS {
        return Err(too_many_terms());
    }
    Ok(())
}

fn too_many_terms() -> Error {
    Error::new(format!(
        "this formula expands too far: the limit is {MAX_TERMS} terms"
    ))
    .help("limit the order of the interactions, as in `(a + b + c)^2`")
}

/// The atoms of one linear predictor, numbered in the order first written.
#[derive(Default)]
pub(super) struct Atoms(IndexMap<String, (Atom, Range<usize>)>);

impl Atoms {
    pub(super) fn number(&mut self, atom: Atom, span: Range<usize>) -> usize {
        let key = match &atom {
            Atom::Variable(variable) => format!("{variable:#}"),
            Atom::Random(random) => random.to_string(),
        };
        let entry = self.0.entry(key);
        let number = entry.index();
        entry.or_insert((atom, span));
        number
    }

    /// The term of these atoms.
    pub(super) fn term(&mut self, atoms: Vec<Atom>, span: &Range<usize>) -> Vec<usize> {
        let numbers = atoms
            .into_iter()
            .map(|atom| self.number(atom, span.clone()));
        union([&numbers.collect()])
    }

    pub(super) fn label(&self, term: &[usize]) -> String {
        let key = |&atom: &usize| self.0.get_index(atom).map(|(key, _)| key.as_str());
        term.iter().filter_map(key).collect::<Vec<_>>().join(":")
    }

    pub(super) fn variables(&self) -> Vec<Expr> {
        let variable = |(atom, _): &(Atom, _)| match atom {
            Atom::Variable(variable) => Some(variable.clone()),
            Atom::Random(_) => None,
        };
        self.0.values().filter_map(variable).collect()
    }

    /// Sorts the terms into their kinds, and the fixed ones into R's order.
    pub(super) fn sort(&self, terms: &TermSet, budget: &mut Budget) -> Result<Parts> {
        let mut parts = Parts::default();
        for term in terms {
            let mut variables = Vec::new();
            for &number in term {
                let (atom, span) = &self.0[number];
                let fault = |message: &str| Error::new(message).spanning(span.clone());
                let alone = |kind: &str| match term.len() {
                    1 => Ok(()),
                    _ => Err(fault(&format!("{kind} cannot be part of an interaction"))
                        .help("add it to the formula with `+`")),
                };
                match atom {
                    Atom::Random(random) => {
                        alone("a random term")?;
                        parts.random.push(random.clone());
                    }
                    Atom::Variable(call) if let Some(arguments) = call.as_call("offset") => {
                        alone("an offset")?;
                        let [argument] = arguments else {
                            return Err(fault("`offset()` takes one argument"));
                        };
                        parts.offsets.push(argument.value.clone());
                    }
                    Atom::Variable(call) if let Some(arguments) = call.as_call("s") => {
                        alone("a smooth")?;
                        if arguments.is_empty() {
                            return Err(fault("`s()` needs a variable, as in `s(age)`"));
                        }
                        parts.smooths.push(call.clone());
                    }
                    Atom::Variable(variable) => {
                        budget.spend(variable.descendants().count())?;
                        variables.push(variable.clone());
                    }
                }
            }
            if !variables.is_empty() {
                parts.fixed.terms.push(Term { variables });
            }
        }
        parts.fixed.terms.sort_by_key(|term| term.variables.len());
        Ok(parts)
    }
}
