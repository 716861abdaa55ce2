//! The penalised part of a smooth: a natural cubic spline, written as a random term.
//!
//! The spline's second derivative is a broken line that takes the values `γ` at the inner knots and
//! is zero outside them. The penalty `∫ f″²` is then `γᵀBγ` for a tridiagonal `B = LLᵀ`, so
//! `u = Lᵀγ` are effects that share one variance. Each column is freed of its own straight line,
//! which the fixed part holds. Beyond the data the curve goes on straight.

use crate::numeric::Matrix;

/// The columns of one smooth, as functions.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Spline {
    knots: Vec<f64>,
    /// Each column's value at each knot: one row a knot.
    heights: Matrix,
    /// Its second derivative there.
    bends: Matrix,
}

impl Spline {
    /// A spline for these centred values, with knots at even quantiles of the `distinct` ones.
    pub(super) fn learn(
        values: &[f64],
        frequencies: Option<&[f64]>,
        distinct: &[f64],
        n_knots: usize,
    ) -> Self {
        let n_knots = n_knots.min(distinct.len());
        let quantile = |knot: usize| {
            let (position, steps) = (knot * (distinct.len() - 1), n_knots - 1);
            let (below, above) = (
                distinct[position / steps],
                distinct[position.div_ceil(steps)],
            );
            below + (above - below) * (position % steps) as f64 / steps as f64
        };
        let mut spline = Self::on_knots((0..n_knots).map(quantile).collect());

        let frequency = |row: usize| frequencies.map_or(1.0, |frequencies| frequencies[row]);
        let total = |term: &dyn Fn(usize) -> f64| -> f64 {
            (0..values.len())
                .map(|row| frequency(row) * term(row))
                .sum()
        };
        let (count, spread) = (total(&|_| 1.0), total(&|row| values[row].powi(2)));
        let mut mean_square = 0.0;
        for (j, column) in spline.columns(values).column_iter().enumerate() {
            let mean = total(&|row| column[row]) / count;
            let slope = total(&|row| (column[row] - mean) * values[row]) / spread;
            mean_square += total(&|row| (column[row] - mean - slope * values[row]).powi(2)) / count;
            for (height, knot) in spline.heights.column_mut(j).iter_mut().zip(&spline.knots) {
                *height -= mean + slope * knot;
            }
        }
        // The term's standard deviation is then in the units of the linear predictor, whatever those of x.
        spline.heights /= mean_square.sqrt();
        spline.bends /= mean_square.sqrt();
        spline
    }

    fn on_knots(knots: Vec<f64>) -> Self {
        let n_columns = knots.len() - 2;
        let gaps: Vec<f64> = knots.windows(2).map(|pair| pair[1] - pair[0]).collect();
        // Column j of L⁻ᵀ, by one step of the Cholesky recurrence from column j - 1.
        let mut bends = Matrix::zeros(knots.len(), n_columns);
        let mut below_diagonal: f64 = 0.0;
        for j in 0..n_columns {
            let diagonal = ((gaps[j] + gaps[j + 1]) / 3.0 - below_diagonal.powi(2)).sqrt();
            for knot in 1..=j {
                bends[(knot, j)] = -below_diagonal * bends[(knot, j - 1)] / diagonal;
            }
            bends[(j + 1, j)] = diagonal.recip();
            below_diagonal = gaps[j + 1] / 6.0 / diagonal;
        }
        let mut heights = Matrix::zeros(knots.len(), n_columns);
        for j in 0..n_columns {
            let mut slope = 0.0;
            for (knot, gap) in gaps.iter().enumerate() {
                let (left, right) = (bends[(knot, j)], bends[(knot + 1, j)]);
                heights[(knot + 1, j)] =
                    heights[(knot, j)] + gap * (slope + gap * (2.0 * left + right) / 6.0);
                slope += gap * (left + right) / 2.0;
            }
        }
        Self {
            knots,
            heights,
            bends,
        }
    }

    pub(super) fn n_columns(&self) -> usize {
        self.heights.ncols()
    }

    /// The columns at these centred values.
    pub(super) fn columns(&self, values: &[f64]) -> Matrix {
        self.combine(values, |_, before, after, gap| {
            // Outside the knots a share is negative, and losing its cube leaves a straight line.
            let cubic = |share: f64| (share.max(0.0).powi(3) - share) * gap * gap / 6.0;
            [before, after, cubic(before), cubic(after)]
        })
    }

    /// The derivatives of those columns, where the values have the derivatives `inner`.
    pub(super) fn slopes(&self, values: &[f64], inner: &[f64]) -> Matrix {
        self.combine(values, |row, before, after, gap| {
            let square = |share: f64| (3.0 * share.max(0.0).powi(2) - 1.0) * gap / 6.0;
            [-gap.recip(), gap.recip(), -square(before), square(after)].map(|it| it * inner[row])
        })
    }

    /// Sums the heights and the bends of the knots either side of each value. `weights` gets the
    /// row, the shares of those two knots, and the gap between them.
    fn combine(
        &self,
        values: &[f64],
        weights: impl Fn(usize, f64, f64, f64) -> [f64; 4],
    ) -> Matrix {
        let mut columns = Matrix::zeros(values.len(), self.n_columns());
        let inner = &self.knots[1..self.knots.len() - 1];
        for (row, &x) in values.iter().enumerate() {
            let left = inner.partition_point(|&knot| knot <= x);
            let gap = self.knots[left + 1] - self.knots[left];
            let share = (x - self.knots[left]) / gap;
            let [before, after, left_bend, right_bend] = weights(row, 1.0 - share, share, gap);
            for j in 0..self.n_columns() {
                columns[(row, j)] = before * self.heights[(left, j)]
                    + after * self.heights[(left + 1, j)]
                    + left_bend * self.bends[(left, j)]
                    + right_bend * self.bends[(left + 1, j)];
            }
        }
        columns
    }
}
