//! How a point holds its free parameters and its covariance matrices.

use std::ops::Range;

use crate::numeric::dense::lower_triangle;
use crate::numeric::{Matrix, Vector};

/// A point is the free parameters, and then the lower triangle of each covariance matrix, column
/// after column. An entry off the diagonal stands for its mirror image too.
#[derive(Debug, Clone)]
pub struct Space {
    /// The number of free parameters.
    pub n_free: usize,
    /// Each covariance matrix's size and coordinates.
    pub blocks: Vec<(usize, Range<usize>)>,
}

impl Space {
    /// The space with covariance matrices of these sizes.
    pub fn new(n_free: usize, sizes: impl Iterator<Item = usize>) -> Self {
        let mut end = n_free;
        let place = |size: usize| {
            let start = end;
            end += size * (size + 1) / 2;
            (size, start..end)
        };
        Self {
            n_free,
            blocks: sizes.map(place).collect(),
        }
    }

    /// The number of coordinates.
    pub fn dimension(&self) -> usize {
        self.blocks
            .last()
            .map_or(self.n_free, |(_, coordinates)| coordinates.end)
    }

    /// One block's coordinates, each with its row and column.
    pub fn entries(&self, block: usize) -> impl Iterator<Item = (usize, (usize, usize))> + Clone {
        let (size, coordinates) = self.blocks[block].clone();
        coordinates.zip(lower_triangle(size))
    }

    /// One covariance matrix of a point.
    pub fn block(&self, point: &Vector, block: usize) -> Matrix {
        self.unpack(point, block, 1.0)
    }

    /// Sets one covariance matrix of a point.
    pub fn set_block(&self, point: &mut Vector, block: usize, matrix: &Matrix) {
        self.entries(block)
            .for_each(|(k, entry)| point[k] = matrix[entry]);
    }

    /// The symmetric derivative `G` by one covariance matrix: a change `Δ` adds `tr(G Δ)`.
    pub fn slopes(&self, gradient: &Vector, block: usize) -> Matrix {
        self.unpack(gradient, block, 0.5)
    }

    /// Sets the part of a gradient that [`Self::slopes`] reads.
    pub fn set_slopes(&self, gradient: &mut Vector, block: usize, slopes: &Matrix) {
        for (k, (i, j)) in self.entries(block) {
            gradient[k] = if i == j {
                slopes[(i, i)]
            } else {
                slopes[(i, j)] + slopes[(j, i)]
            };
        }
    }

    /// The point with these free parameters, and this variance for every effect.
    pub fn start(&self, free: &[f64], variance: f64) -> Vector {
        let mut point = Vector::zeros(self.dimension());
        point.as_mut_slice()[..self.n_free].copy_from_slice(free);
        for block in 0..self.blocks.len() {
            self.entries(block)
                .filter(|(_, (i, j))| i == j)
                .for_each(|(k, _)| point[k] = variance);
        }
        point
    }

    fn unpack(&self, coordinates: &Vector, block: usize, off_diagonal: f64) -> Matrix {
        let size = self.blocks[block].0;
        let mut matrix = Matrix::zeros(size, size);
        for (k, (i, j)) in self.entries(block) {
            let entry = if i == j {
                coordinates[k]
            } else {
                off_diagonal * coordinates[k]
            };
            (matrix[(i, j)], matrix[(j, i)]) = (entry, entry);
        }
        matrix
    }
}
