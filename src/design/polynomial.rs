//! The orthogonal polynomials of `poly(x, degree)`, as R defines them.
//!
//! With `z` the standardised variable, they follow `b[k+1] p[k+1] = (z - a[k]) p[k] - b[k] p[k-1]`,
//! and each has a sum of squares of 1 over the rows that it was learnt from.

use super::moments::Moments;

/// The recurrence's constants.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Polynomial {
    moments: Moments,
    /// `a[k]` and `b[k+1]` for each degree.
    steps: Vec<(f64, f64)>,
}

impl Polynomial {
    /// The polynomials that are orthogonal over these values, of which over `degree` are distinct.
    pub(super) fn learn(values: &[f64], frequencies: Option<&[f64]>, degree: usize) -> Self {
        let mut polynomial = Self {
            moments: Moments::of(values, frequencies),
            steps: Vec::new(),
        };
        let frequency = |row: usize| frequencies.map_or(1.0, |frequencies| frequencies[row]);
        let mut recurrence = Recurrence::new(&polynomial.moments, values);
        for _ in 0..degree {
            let rows = 0..values.len();
            let Recurrence { z, latest, .. } = &recurrence;
            let centre = rows
                .clone()
                .map(|row| frequency(row) * z[row] * latest[row].powi(2))
                .sum();
            let square: f64 = rows
                .map(|row| frequency(row) * recurrence.unscaled(row, centre).powi(2))
                .sum();
            polynomial.steps.push((centre, square.sqrt()));
            recurrence.advance(centre, square.sqrt());
        }
        polynomial
    }

    /// One column a degree, from 1.
    pub(super) fn columns(&self, values: &[f64]) -> Vec<Vec<f64>> {
        let mut recurrence = Recurrence::new(&self.moments, values);
        let next = |&(centre, norm): &(f64, f64)| {
            recurrence.advance(centre, norm);
            recurrence.latest.clone()
        };
        self.steps.iter().map(next).collect()
    }
}

struct Recurrence {
    z: Vec<f64>,
    earlier: Vec<f64>,
    latest: Vec<f64>,
    norm: f64,
}

impl Recurrence {
    fn new(moments: &Moments, values: &[f64]) -> Self {
        Self {
            z: values
                .iter()
                .map(|x| (x - moments.mean) / moments.deviation)
                .collect(),
            earlier: vec![0.0; values.len()],
            latest: vec![moments.count.sqrt().recip(); values.len()],
            norm: 0.0,
        }
    }

    fn unscaled(&self, row: usize, centre: f64) -> f64 {
        (self.z[row] - centre) * self.latest[row] - self.norm * self.earlier[row]
    }

    fn advance(&mut self, centre: f64, norm: f64) {
        for row in 0..self.z.len() {
            self.earlier[row] = self.unscaled(row, centre) / norm;
        }
        std::mem::swap(&mut self.earlier, &mut self.latest);
        self.norm = norm;
    }
}
