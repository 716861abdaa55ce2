//! Measures held-out predictions against what was observed.

use super::outcome::{Target, is_continuous};
use crate::design::Design;
use crate::results::finite;
use crate::results::selection::Score;

/// One prediction of one row.
#[derive(Debug, Clone, Copy)]
pub(super) struct RowPrediction<'a> {
    pub(super) block: u32,
    pub(super) row: usize,
    /// The observations that it counts for.
    pub(super) weight: f64,
    /// As in [`super::predict::Predicted::numbers`].
    pub(super) numbers: &'a [f64],
}

/// Scores the predictions of one design.
pub(super) struct Scorer<'a> {
    pub(super) design: &'a Design,
    pub(super) target: &'a Target,
}

fn mean(cases: &[RowPrediction<'_>], term: impl Fn(&RowPrediction<'_>) -> f64) -> f64 {
    cases
        .iter()
        .map(|case| case.weight * term(case))
        .sum::<f64>()
        / cases.iter().map(|case| case.weight).sum::<f64>()
}

impl Scorer<'_> {
    fn observed(&self, case: &RowPrediction<'_>) -> f64 {
        self.target
            .numbers
            .as_ref()
            .map_or(f64::NAN, |numbers| numbers[case.row])
    }

    fn expected(&self, case: &RowPrediction<'_>) -> f64 {
        let (matrices, means) = (&self.design.matrices, &case.numbers[1..]);
        match (&self.target.category_numbers, means) {
            (Some(numbers), [event]) => numbers[0] + event * (numbers[1] - numbers[0]),
            (Some(numbers), _) => numbers
                .iter()
                .zip(means)
                .map(|(number, probability)| number * probability)
                .sum(),
            (None, _) if matrices.family.has_trials() => means[0] * matrices.size(case.row),
            (None, _) => means[0],
        }
    }

    /// What a case adds to the mean behind a score.
    pub(super) fn loss(&self, score: Score, case: &RowPrediction<'_>) -> f64 {
        match score {
            Score::Rmse => (self.observed(case) - self.expected(case)).powi(2),
            Score::LogLoss => -case.numbers[0],
        }
    }

    /// For each category that has a probability: that, and how many of the row's trials it had.
    fn trials<'c>(&self, case: &'c RowPrediction<'_>) -> impl Iterator<Item = (f64, f64)> + 'c {
        let (value, is_event) = (
            self.design.matrices.outcome[case.row],
            case.numbers.len() == 2,
        );
        (0..).zip(&case.numbers[1..]).map(move |(category, &p)| {
            (
                p,
                if is_event {
                    value
                } else {
                    f64::from(value == f64::from(category))
                },
            )
        })
    }

    fn brier(&self, cases: &[RowPrediction<'_>]) -> f64 {
        let size = |case: &RowPrediction<'_>| self.design.matrices.size(case.row);
        let error = |case: &RowPrediction<'_>| -> f64 {
            // Two categories are one event, and are not counted twice.
            let categories = self.trials(case).skip(usize::from(case.numbers.len() == 3));
            categories
                .map(|(p, had)| had * (1.0 - p).powi(2) + (size(case) - had) * p * p)
                .sum()
        };
        mean(cases, error) / mean(cases, size)
    }

    /// The chance that a trial with the category has a higher probability of it than one without.
    fn auc(&self, cases: &[RowPrediction<'_>], category: usize) -> f64 {
        let weighed = |case: &RowPrediction<'_>| {
            let (p, had) = self.trials(case).nth(category)?;
            Some((
                p,
                case.weight * had,
                case.weight * (self.design.matrices.size(case.row) - had),
            ))
        };
        let mut trials: Vec<(f64, f64, f64)> = cases.iter().filter_map(weighed).collect();
        trials.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut with, mut without, mut wins) = (0.0, 0.0, 0.0);
        // Probabilities that differ by rounding are ties.
        for tied in trials.chunk_by(|a, b| b.0 - a.0 <= 1e-12 * b.0) {
            let (had, lacked) = tied.iter().fold((0.0, 0.0), |sums, trial| {
                (sums.0 + trial.1, sums.1 + trial.2)
            });
            wins += had * (without + 0.5 * lacked);
            (with, without) = (with + had, without + lacked);
        }
        wins / (with * without)
    }

    /// Every score that applies to these cases, by its name in the results.
    pub(super) fn all(
        &self,
        cases: &[RowPrediction<'_>],
        ranked_by: Score,
    ) -> Vec<(&'static str, f64)> {
        let family = self.design.matrices.family;
        let mut scores = Vec::new();
        if self.target.numbers.is_some() && (!family.has_reference() || ranked_by == Score::Rmse) {
            let centre = mean(cases, |case| self.observed(case));
            let variance = mean(cases, |case| (self.observed(case) - centre).powi(2));
            let squares = mean(cases, |case| self.loss(Score::Rmse, case));
            scores.push(("rmse", squares.sqrt()));
            scores.push((
                "mae",
                mean(cases, |case| {
                    (self.observed(case) - self.expected(case)).abs()
                }),
            ));
            if variance > (1e-12 * centre).powi(2) {
                scores.push(("r_squared", 1.0 - squares / variance));
                let expected = mean(cases, |case| self.expected(case));
                let spread = mean(cases, |case| (self.expected(case) - expected).powi(2));
                let covariance = mean(cases, |case| {
                    (self.expected(case) - expected) * (self.observed(case) - centre)
                });
                // A prediction that does not vary explains nothing.
                let varies = spread > (1e-12 * expected).powi(2);
                scores.push((
                    "fold_r_squared",
                    if varies {
                        covariance * covariance / (variance * spread)
                    } else {
                        0.0
                    },
                ));
            }
        }
        if !is_continuous(self.design) {
            scores.push((
                "log_loss",
                mean(cases, |case| self.loss(Score::LogLoss, case)),
            ));
        }
        if family.n_categories > 0 || family.has_events() {
            scores.push(("brier", self.brier(cases)));
            let areas: Vec<f64> = (0..family.n_categories.max(1))
                .filter_map(|category| finite(self.auc(cases, category)))
                .collect();
            scores.push(("auc", areas.iter().sum::<f64>() / areas.len() as f64));
        }
        scores.retain(|(_, value)| value.is_finite());
        scores
    }

    /// A score, and each block's part in its sampling error. A block's repeats are averaged first,
    /// since they tell nothing more about new data.
    pub(super) fn influences(
        &self,
        score: Score,
        cases: &[RowPrediction<'_>],
        n_blocks: usize,
    ) -> (f64, Vec<f64>) {
        let (loss, total) = (
            mean(cases, |case| self.loss(score, case)),
            cases.iter().map(|case| case.weight).sum::<f64>(),
        );
        let (value, slope) = match score {
            Score::Rmse => (loss.sqrt(), 0.5 / loss.sqrt()),
            Score::LogLoss => (loss, 1.0),
        };
        let mut influences = vec![0.0; n_blocks];
        for case in cases {
            influences[case.block as usize] +=
                slope * case.weight * (self.loss(score, case) - loss) / total;
        }
        (value, influences)
    }
}
