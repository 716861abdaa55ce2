//! The independent blocks of a linear mixed model, as dense cross-products.
//!
//! A block is a set of rows that shares no group with any other row: one outermost group where the
//! groupings nest, and usually all the rows where they cross.

use indexmap::{IndexMap, IndexSet};

use crate::design::{Matrices, Nesting};
use crate::numeric::Matrix;

/// Rows that are independent of all others.
pub(crate) struct Block {
    pub(crate) rows: Vec<usize>,
    /// For each random term and group in the block, the first of its effects.
    pub(crate) starts: IndexMap<(usize, u32), usize>,
    pub(crate) n_effects: usize,
}

/// The blocks, in the order of their first rows.
pub(crate) fn blocks(matrices: &Matrices, nesting: &Nesting) -> Vec<Block> {
    // Union-find over the rows: each joins the first row of each of its groups.
    let mut leader: Vec<usize> = (0..matrices.n_rows()).collect();
    let find = |leader: &mut [usize], mut row: usize| {
        while leader[row] != row {
            leader[row] = leader[leader[row]];
            row = leader[row];
        }
        row
    };
    for grouping in nesting.order.iter().map(|&k| &matrices.groupings[k]) {
        let mut first = vec![None; grouping.n_levels];
        for (row, &code) in grouping.codes.iter().enumerate() {
            let other = find(&mut leader, *first[code as usize].get_or_insert(row));
            let own = find(&mut leader, row);
            leader[own.max(other)] = own.min(other);
        }
    }
    let mut members: IndexMap<usize, Vec<usize>> = IndexMap::new();
    for row in 0..matrices.n_rows() {
        members.entry(find(&mut leader, row)).or_default().push(row);
    }
    members
        .into_values()
        .map(|rows| Block::new(matrices, nesting, rows))
        .collect()
}

impl Block {
    fn new(matrices: &Matrices, nesting: &Nesting, rows: Vec<usize>) -> Self {
        let (mut starts, mut n_effects) = (IndexMap::new(), 0);
        for &grouping in &nesting.order {
            let codes = &matrices.groupings[grouping].codes;
            let groups: IndexSet<u32> = rows.iter().map(|&row| codes[row]).collect();
            for term in matrices.terms_of(grouping) {
                for &group in &groups {
                    starts.insert((term, group), n_effects);
                    n_effects += matrices.random[term].columns.ncols();
                }
            }
        }
        Self {
            rows,
            starts,
            n_effects,
        }
    }

    /// The cross-products of the effects' columns and then of `others`, weighted by precision.
    /// `columns` has each random term's columns, in any basis.
    pub(crate) fn cross_products(
        &self,
        matrices: &Matrices,
        columns: &[Matrix],
        others: &Matrix,
        precision: impl Fn(usize) -> f64,
    ) -> Matrix {
        let size = self.n_effects + others.ncols();
        let mut products = Matrix::zeros(size, size);
        let mut entries = Vec::new();
        for &row in &self.rows {
            entries.clear();
            for (k, term) in matrices.random.iter().enumerate() {
                let start = self.starts[&(k, matrices.groupings[term.grouping].codes[row])];
                entries.extend((start..).zip(columns[k].row(row).iter().copied()));
            }
            entries.extend((self.n_effects..).zip(others.row(row).iter().copied()));
            let weight = precision(row) * matrices.frequency(row);
            for &(a, first) in &entries {
                for &(b, second) in &entries {
                    products[(b, a)] += weight * first * second;
                }
            }
        }
        products
    }

    /// `Λᵀ M`, where `Λ` is block diagonal with each term's square root, and `M` has a row an effect.
    pub(crate) fn scale_rows(&self, roots: &[Matrix], mut matrix: Matrix) -> Matrix {
        for (&(term, _), &start) in &self.starts {
            let mut rows = matrix.rows_mut(start, roots[term].nrows());
            rows.copy_from(&roots[term].tr_mul(&rows));
        }
        matrix
    }
}
