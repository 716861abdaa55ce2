//! Each term as some factors, with their parents, times monomials in the numbers.

use std::collections::BTreeSet;

use crate::Result;
use crate::design::{ColumnLayout, Monomial, Monomials, NestedFactors, Part, has_two_values};
use crate::fit::State;
use crate::inference::Fitted;

/// What the fixed terms are made of.
pub(super) struct Structure<'a> {
    pub(super) fitted: &'a Fitted,
    pub(super) monomials: Monomials,
    /// The variables that are factors. A number with two values is one if a factor is nested in it.
    pub(super) factors: Vec<usize>,
    /// The nesting of those, by their positions among them.
    pub(super) nested: NestedFactors,
    /// One for each of the layout's terms.
    pub(super) terms: Vec<Shape>,
}

pub(super) struct Shape {
    /// Its factors and their parents.
    pub(super) factors: BTreeSet<usize>,
    /// The highest monomial of each of its columns. A polynomial has several.
    pub(super) monomials: BTreeSet<Monomial>,
    /// Whether it only repeats other terms, so that the model is as if it were not written.
    pub(super) is_redundant: bool,
}

impl Shape {
    /// Whether it has all that the other has.
    pub(super) fn contains(&self, other: &Self) -> bool {
        let is_within = |theirs: &Monomial| self.monomials.iter().any(|own| theirs.divides(own));
        self.factors.is_superset(&other.factors) && other.monomials.iter().all(is_within)
    }
}

impl<'a> Structure<'a> {
    pub(super) fn of(fitted: &'a Fitted) -> Result<Self> {
        let (design, layout) = (&fitted.design, &fitted.design.fixed);
        let used = layout.terms.iter().flat_map(|term| term.variables.clone());
        let (mut factors, numbers): (Vec<usize>, Vec<usize>) = BTreeSet::from_iter(used)
            .into_iter()
            .partition(|&k| design.variables[k].levels().is_some());
        let codes_of = |k: usize| design.variables[k].codes(&design.frame);
        let mut codes: Vec<_> = factors
            .iter()
            .map(|&k| codes_of(k))
            .collect::<Result<_>>()?;
        // Only a model with an aliased column can have a number that a factor is nested in.
        let may_be_parents = fitted.fit.states.contains(&State::Aliased);
        let n_true_factors = factors.len();
        for k in numbers.into_iter().filter(|_| may_be_parents) {
            let values = design.variables[k].operand_in(&design.frame)?.numbers();
            if values.is_some_and(|values| has_two_values(&values)) {
                let own = codes_of(k)?;
                let is_child = |it: &Vec<u32>| NestedFactors::is_within(it, &own);
                if codes[..n_true_factors].iter().any(is_child) {
                    factors.push(k);
                    codes.push(own);
                }
            }
        }
        let position = |k: &usize| factors.iter().position(|own| own == k);
        let of_terms: Vec<Vec<usize>> = (layout.terms.iter())
            .map(|term| term.variables.iter().filter_map(position).collect())
            .collect();
        let mut structure = Self {
            fitted,
            monomials: Monomials::of(design)?,
            nested: NestedFactors::new(codes, &of_terms),
            factors,
            terms: Vec::new(),
        };
        let parents: BTreeSet<&usize> = structure.nested.parents.iter().flatten().collect();
        let shapes = layout.terms.iter().zip(&of_terms).map(|(term, own)| {
            let leading = |column| structure.monomials.leading(&structure.numbers_of(column));
            let is_aliased = |k: usize| fitted.fit.states[k] == State::Aliased;
            Shape {
                factors: structure.nested.with_parents(own),
                monomials: layout.columns[term.columns.clone()]
                    .iter()
                    .map(leading)
                    .collect(),
                // A parent that is written after its child has no column left, but has a meaning.
                is_redundant: term.columns.clone().all(is_aliased)
                    && (own.is_empty() || !own.iter().all(|k| parents.contains(k))),
            }
        });
        structure.terms = shapes.collect();
        Ok(structure)
    }

    /// The parts of a column that are not factors.
    pub(super) fn numbers_of(&self, column: &ColumnLayout) -> Vec<Part> {
        let is_number = |part: &&Part| !self.factors.contains(&part.variable);
        column.parts.iter().filter(is_number).copied().collect()
    }

    /// The labels of the terms that have an empty cell, and contain no smaller term that has one.
    pub(super) fn with_empty_cells(&self) -> Vec<&str> {
        let mut found: Vec<usize> = Vec::new();
        for (k, shape) in self.terms.iter().enumerate() {
            let is_known = |&other: &usize| shape.factors.is_superset(&self.terms[other].factors);
            let factors = Vec::from_iter(shape.factors.iter().copied());
            if !found.iter().any(is_known) && self.nested.has_empty_cell(&factors) {
                found.push(k);
            }
        }
        let label = |k: usize| self.fitted.design.fixed.terms[k].label.as_str();
        found.into_iter().map(label).collect()
    }

    /// The term of each coefficient of the mean, equation after equation.
    pub(super) fn terms_of_coefficients(&self) -> Vec<usize> {
        let design = &self.fitted.design;
        let terms = design.fixed.columns.iter().map(|column| column.term);
        Vec::from_iter(terms).repeat(design.equations().len())
    }

    /// The changes to those coefficients that change no fitted value, less the ones that only
    /// a redundant term allows.
    pub(super) fn aliased_directions(&self) -> Vec<Vec<f64>> {
        let (fit, terms) = (&self.fitted.fit, self.terms_of_coefficients());
        let is_redundant = |direction: &[f64]| {
            let mut pairs = direction.iter().zip(&terms);
            pairs.any(|(entry, &term)| *entry != 0.0 && self.terms[term].is_redundant)
        };
        let aliased = fit
            .null_directions
            .iter()
            .filter(|it| it.state == State::Aliased);
        let directions = aliased.map(|it| it.direction[..terms.len()].to_vec());
        directions.filter(|it| !is_redundant(it)).collect()
    }
}
