//! The numbers of a sparse factor `L`, with `L Lᵀ = M`.
//!
//! Each column is finished in turn from the earlier ones that reach its row. Running those steps
//! backwards differentiates them, and the derivative of `log det M` is the inverse of `M`.

use std::mem::MaybeUninit;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::{MatMut, MatRef, Par};

use super::Pattern;
use crate::numeric::dense::{add_scaled, dot, sum_of_logs, sum_to};

/// A factor, which can be filled and factored again and again.
#[derive(Debug, Clone)]
pub struct Cholesky<'a> {
    pattern: &'a Pattern,
    values: Vec<f64>,
    /// One column at a time, spread out by row.
    work: Vec<f64>,
    /// Room for inverting the tail. Asking for it each time would scatter the heap.
    room: Vec<MaybeUninit<u8>>,
}

impl<'a> Cholesky<'a> {
    /// Room for a factor of this pattern.
    pub fn new(pattern: &'a Pattern) -> Self {
        Self {
            pattern,
            values: vec![0.0; pattern.n_values()],
            work: vec![0.0; pattern.order.len()],
            room: Vec::new(),
        }
    }

    /// The factor's entries, in the pattern's places.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Factors the identity plus the matrix that `write` puts in the pattern's places, and gives
    /// `log det L`. It gives nothing if the sum is not positive definite.
    pub fn factor(&mut self, write: impl FnOnce(&mut [f64])) -> Option<f64> {
        let (pattern, work) = (self.pattern, &mut self.work[..]);
        let (head, tail) = (pattern.head(), pattern.tail());
        self.values.fill(0.0);
        write(&mut self.values);
        pattern
            .diagonal()
            .for_each(|place| self.values[place] += 1.0);
        let (sparse, dense) = self.values.split_at_mut(pattern.rows.len());
        let subtract_earlier = |k: usize, sparse: &[f64], work: &mut [f64]| {
            for part in pattern.reaching(k) {
                let times = sparse[part.start];
                for (&row, value) in pattern.rows[part.clone()].iter().zip(&sparse[part]) {
                    work[row as usize] -= times * value;
                }
            }
        };
        work.fill(0.0);
        for k in 0..head {
            subtract_earlier(k, sparse, work);
            let (rows, column) = (
                &pattern.rows[pattern.column(k)],
                &mut sparse[pattern.column(k)],
            );
            let pivot = (column[0] + work[k]).sqrt();
            column[0] = pivot;
            let scale = pivot.recip();
            for (&row, value) in rows[1..].iter().zip(&mut column[1..]) {
                *value = (*value + std::mem::take(&mut work[row as usize])) * scale;
            }
        }
        if tail > 0 {
            for (k, column) in dense.chunks_exact_mut(tail).enumerate() {
                subtract_earlier(head + k, sparse, work);
                add_scaled(&mut column[k..], 1.0, &work[head + k..]);
                work[head + k..].fill(0.0);
            }
            let needs =
                llt::factor::cholesky_in_place_scratch::<f64>(tail, Par::Seq, Default::default());
            let square = MatMut::from_column_major_slice_mut(dense, tail, tail);
            let mut memory = MemBuffer::new(needs);
            let stack = MemStack::new(&mut memory);
            llt::factor::cholesky_in_place(
                square,
                Default::default(),
                Par::Seq,
                stack,
                Default::default(),
            )
            .ok()?;
        }
        let log_det = sum_of_logs(pattern.diagonal().map(|place| self.values[place]));
        log_det.is_finite().then_some(log_det)
    }

    /// Replaces `x` by `M⁻¹ x`.
    pub fn solve(&mut self, x: &mut [f64]) {
        self.in_order(x, |factor| {
            factor.forwards();
            factor.backwards();
        });
    }

    /// Replaces `x` by `L⁻¹ x`, where both keep the order of the matrix's rows.
    pub fn solve_lower(&mut self, x: &mut [f64]) {
        self.in_order(x, Self::forwards);
    }

    /// Replaces `x` by `L⁻ᵀ x`, likewise.
    pub fn solve_upper(&mut self, x: &mut [f64]) {
        self.in_order(x, Self::backwards);
    }

    fn in_order(&mut self, x: &mut [f64], solve: impl FnOnce(&mut Self)) {
        for (value, &row) in self.work.iter_mut().zip(&self.pattern.order) {
            *value = x[row as usize];
        }
        solve(self);
        for (value, &row) in self.work.iter().zip(&self.pattern.order) {
            x[row as usize] = *value;
        }
    }

    fn forwards(&mut self) {
        let (pattern, work, tail) = (self.pattern, &mut self.work[..], self.pattern.tail());
        let (sparse, dense) = self.values.split_at(pattern.rows.len());
        for k in 0..pattern.head() {
            let (rows, column) = (&pattern.rows[pattern.column(k)], &sparse[pattern.column(k)]);
            let solved = work[k] / column[0];
            work[k] = solved;
            rows[1..]
                .iter()
                .zip(&column[1..])
                .for_each(|(&row, value)| work[row as usize] -= solved * value);
        }
        let last = &mut work[pattern.head()..];
        for k in 0..tail {
            let column = &dense[k * tail..][k..tail];
            let solved = last[k] / column[0];
            last[k] = solved;
            add_scaled(&mut last[k + 1..], -solved, &column[1..]);
        }
    }

    fn backwards(&mut self) {
        let (pattern, work, tail) = (self.pattern, &mut self.work[..], self.pattern.tail());
        let (sparse, dense) = self.values.split_at(pattern.rows.len());
        let last = &mut work[pattern.head()..];
        for k in (0..tail).rev() {
            let column = &dense[k * tail..][k..tail];
            last[k] = (last[k] - dot(&column[1..], &last[k + 1..])) / column[0];
        }
        for k in (0..pattern.head()).rev() {
            let (rows, column) = (&pattern.rows[pattern.column(k)], &sparse[pattern.column(k)]);
            let known = sum_to(rows.len() - 1, |i| {
                work[rows[i + 1] as usize] * column[i + 1]
            });
            work[k] = (work[k] - known) / column[0];
        }
    }

    /// Writes the sum of two products `a bᵀ` in the places of the head.
    pub fn write_outer_products(&self, out: &mut [f64], [[a, b], [c, d]]: [[&[f64]; 2]; 2]) {
        let (pattern, original) = (self.pattern, |k: usize| self.pattern.order[k] as usize);
        for k in 0..pattern.head() {
            let (b, d) = (b[original(k)], d[original(k)]);
            for (out, &row) in out[pattern.column(k)]
                .iter_mut()
                .zip(&pattern.rows[pattern.column(k)])
            {
                *out = a[original(row as usize)] * b + c[original(row as usize)] * d;
            }
        }
    }

    /// Writes the entries of `M⁻¹` that have a place in the pattern.
    pub fn invert(&mut self, inverse: &mut [f64]) {
        inverse[..self.pattern.rows.len()].fill(0.0);
        self.differentiate(inverse);
    }

    /// Takes the derivatives of some `f` by the entries of the head, and replaces them by twice the
    /// symmetric derivative of `f + log det L` by `M`.
    pub fn differentiate(&mut self, slopes: &mut [f64]) {
        let (pattern, work) = (self.pattern, &mut self.work[..]);
        let (head, tail) = (pattern.head(), pattern.tail());
        let (sparse, dense) = self.values.split_at(pattern.rows.len());
        let (slopes, dense_inverse) = slopes.split_at_mut(pattern.rows.len());
        let pass_to_earlier = |k: usize, slopes: &mut [f64], work: &[f64]| {
            for part in pattern.reaching(k) {
                let (times, mut first) = (sparse[part.start], 0.0);
                let entries = pattern.rows[part.clone()].iter().zip(&sparse[part.clone()]);
                for (slope, (&row, value)) in slopes[part.clone()].iter_mut().zip(entries).skip(1) {
                    *slope -= work[row as usize] * times;
                    first += work[row as usize] * value;
                }
                slopes[part.start] -= first + work[k] * times;
            }
        };
        if tail > 0 {
            let needs = llt::inverse::inverse_scratch::<f64>(tail, Par::Seq);
            self.room
                .resize(needs.unaligned_bytes_required(), MaybeUninit::uninit());
            let out = MatMut::from_column_major_slice_mut(dense_inverse, tail, tail);
            let factor = MatRef::from_column_major_slice(dense, tail, tail);
            llt::inverse::inverse(out, factor, Par::Seq, MemStack::new(&mut self.room));
            for (k, column) in dense_inverse.chunks_exact(tail).enumerate() {
                work[head + k..].copy_from_slice(&column[k..]);
                pass_to_earlier(head + k, slopes, work);
            }
        }
        for k in (0..head).rev() {
            let (rows, column) = (&pattern.rows[pattern.column(k)], &sparse[pattern.column(k)]);
            let (own, scale) = (&mut slopes[pattern.column(k)], column[0].recip());
            let mut on_diagonal = own[0] + scale;
            for ((slope, &row), value) in own.iter_mut().zip(rows).zip(column).skip(1) {
                *slope *= scale;
                on_diagonal -= *slope * value;
                work[row as usize] = *slope;
            }
            own[0] = on_diagonal * scale;
            work[k] = own[0];
            pass_to_earlier(k, slopes, work);
        }
    }
}
