//! What a design learns about the spread of a variable.

/// The count, mean and standard deviation of some values, each counted by its frequency.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moments {
    /// The sum of the frequencies.
    pub count: f64,
    /// The mean.
    pub mean: f64,
    /// The standard deviation, with the divisor `count - 1`.
    pub std_dev: f64,
}

impl Moments {
    /// The moments of those values that are not missing.
    pub fn of(values: &[f64], frequencies: Option<&[f64]>) -> Self {
        let sum = |term: &dyn Fn(f64) -> f64| -> f64 {
            let present = values
                .iter()
                .enumerate()
                .filter(|(_, value)| !value.is_nan());
            present
                .map(|(row, &value)| frequencies.map_or(1.0, |each| each[row]) * term(value))
                .sum()
        };
        let count = sum(&|_| 1.0);
        let rough = sum(&|value| value) / count;
        let mean = rough + sum(&|value| value - rough) / count;
        let std_dev = (sum(&|value| (value - mean).powi(2)) / (count - 1.0)).sqrt();
        Self {
            count,
            mean,
            std_dev,
        }
    }
}

/// The distinct values, in order.
pub(super) fn distinct(values: &[f64]) -> Vec<f64> {
    let mut distinct = values.to_vec();
    distinct.sort_unstable_by(f64::total_cmp);
    distinct.dedup();
    distinct
}
