//! A ranking by held-out prediction.

use super::{MOST_DRAWN, MOST_TABULATED, View};
use crate::report::figure::{Axis, Figure, Interval, Mark, Panel};
use crate::report::number::count;
use crate::report::section::Section;
use crate::report::table::{Cell, Column, Table};
use crate::report::wording::listed;
use crate::results::selection::{Ranked, Score, Validation};
use crate::spec::Criterion;

/// The most folds that a figure shows for one model.
const MOST_DOTS: usize = 250;

/// Each score's name in the results, its heading, and whether it is a share.
const SCORES: [(&str, &str, bool); 7] = [
    ("rmse", "RMSE", false),
    ("mae", "MAE", false),
    ("r_squared", "R²", true),
    ("fold_r_squared", "r²", true),
    ("log_loss", "Log loss", false),
    ("brier", "Brier", true),
    ("auc", "AUC", true),
];

fn heading(score: Score) -> &'static str {
    match score {
        Score::Rmse => "RMSE",
        Score::LogLoss => "Log loss",
    }
}

fn value(score: Score, ranked: &Ranked) -> Option<f64> {
    match score {
        Score::Rmse => ranked.rmse,
        Score::LogLoss => ranked.log_loss,
    }
}

impl View<'_> {
    /// How rows were held out, as it follows "ranked by".
    pub(super) fn scheme(&self) -> String {
        let Some(Validation {
            folds,
            repeats,
            hold_out,
            ranked_by,
            within_groups,
            ..
        }) = &self.selection.validation
        else {
            return String::new();
        };
        let scheme = match (self.selection.criterion, repeats) {
            (Criterion::Kfold, 1) => format!("{folds}-fold cross-validation"),
            (Criterion::Kfold, _) => format!(
                "{} repeats of {folds}-fold cross-validation",
                count(*repeats)
            ),
            (Criterion::Bootstrap, _) => format!(
                "what each of {} bootstrap resamples left out",
                count(*repeats)
            ),
            _ => "leave-one-out cross-validation".into(),
        };
        let units = match (hold_out, within_groups) {
            (Some(name), _) => format!(
                ", holding out whole groups of {}",
                self.context.variable(name)
            ),
            (None, true) => ", holding out single rows of known groups".into(),
            (None, false) => String::new(),
        };
        let score = if *ranked_by == Score::Rmse {
            "RMSE"
        } else {
            "log loss"
        };
        format!("their {score} in {scheme}{units}")
    }

    pub(super) fn add_validation(&self, section: &mut Section) {
        let (Some(validation), Some((best, _))) = (&self.selection.validation, self.top(1).next())
        else {
            return;
        };
        section.text(match self.selection.n_models {
            1 => format!(
                "{best} was judged by {}.",
                self.scheme().replacen("their", "its", 1)
            ),
            _ => format!(
                "{} were ranked by {}. The best is {best}{}",
                self.subject(),
                self.scheme(),
                self.lead()
            ),
        });
        section.table(self.pooled(validation));
        section.table(self.over_folds());
        section.figure(self.scores(validation.ranked_by));
    }

    fn pooled(&self, validation: &Validation) -> Table {
        let score = validation.ranked_by;
        let others = ["RMSE", "MAE", "R²", "Log loss", "Brier", "AUC"]
            .into_iter()
            .filter(|other| *other != heading(score));
        let headings = ["Model", heading(score), "SE", "Δ", "SE of Δ"]
            .into_iter()
            .chain(others);
        let mut table = Table::new(
            self.exhibit("ranking"),
            self.caption("Models ranked by held-out prediction"),
            headings,
        );
        let finest = self
            .top(MOST_TABULATED)
            .filter_map(|(_, ranked)| ranked.delta_std_error.or(ranked.std_error))
            .filter(|error| *error > 1e-9);
        let yardstick = finest.reduce(f64::min);
        for (label, ranked) in self.top(MOST_TABULATED) {
            let own = [
                value(score, ranked),
                ranked.std_error,
                ranked.delta.filter(|_| self.selection.n_models > 1),
                ranked.delta_std_error,
            ];
            let other = |own: Score, value: Option<f64>| {
                (own != score).then(|| Cell::number(value).beside(value.map(|value| value / 10.0)))
            };
            let cells = [Cell::text(label)]
                .into_iter()
                .chain(own.map(|number| Cell::number(number).beside(yardstick)));
            let errors = other(Score::Rmse, ranked.rmse).into_iter().chain([
                Cell::number(ranked.mae).beside(ranked.mae.map(|mae| mae / 10.0)),
                Cell::proportion(ranked.r_squared),
            ]);
            let chances = other(Score::LogLoss, ranked.log_loss)
                .into_iter()
                .chain([ranked.brier, ranked.auc].map(Cell::proportion));
            table.row(cells.chain(errors).chain(chances));
        }
        table.note(format!(
            "Scores pool the held-out predictions of {} observations. Every model had the same folds, and was refitted in each by its own method.",
            count(self.selection.n_obs as usize)
        ));
        let units = if validation.hold_out.is_some() {
            "groups"
        } else {
            "observations"
        };
        table.note(format!("Δ is the distance from the best. Standard errors come from the spread between {units}, so repeats do not shrink them."));
        if self.selection.rescaled {
            let others = self.selection.without_means.iter();
            let others = listed(others.map(|id| self.context.model(id)));
            table.note(match others.is_empty() {
                true => "A model of a transformed outcome predicts the mean on the outcome's own scale.".into(),
                false => format!("Predictions are on the outcome's own scale. They are means, but for those of {others}, whose outcome need not have one: its fitted values were transformed back."),
            });
        }
        if !validation.held_out_for.is_empty() {
            table.note(format!(
                "Whole groups were held out, so the scores are for new groups, because the models differ in what is constant within them: {}.",
                listed(validation.held_out_for.iter().map(|name| self.term(name)))
            ));
        }
        match (&validation.hold_out, validation.within_groups) {
            (None, true) => table.note("A group's rows fell on both sides, so the scores are for new rows of known groups. For new groups, set hold_out."),
            (Some(_), true) => table.note("A held-out row has the effects of those of its groups that also had training rows."),
            _ => {}
        }
        self.close(&mut table, MOST_TABULATED);
        table
    }

    fn over_folds(&self) -> Table {
        let scores = SCORES.iter().filter(|(name, ..)| {
            self.selection
                .models
                .values()
                .any(|ranked| ranked.over_folds.contains_key(*name))
        });
        let columns = scores
            .clone()
            .flat_map(|(_, heading, _)| ["Mean", "SD"].map(|what| Column::under(*heading, what)));
        let mut table = Table::new(
            self.exhibit("folds"),
            self.caption("Scores over the folds"),
            [Column::from("Model")].into_iter().chain(columns),
        );
        for (label, ranked) in self
            .top(MOST_TABULATED)
            .filter(|(_, ranked)| !ranked.over_folds.is_empty())
        {
            let cells = scores.clone().flat_map(|&(name, _, is_share)| {
                let spread = ranked.over_folds.get(name);
                let (mean, sd) = (
                    spread.map(|spread| spread.mean),
                    spread.and_then(|spread| spread.sd),
                );
                [mean, sd].map(|number| {
                    if is_share {
                        Cell::proportion(number)
                    } else {
                        Cell::number(number).beside(sd)
                    }
                })
            });
            table.row([Cell::text(label)].into_iter().chain(cells));
        }
        if scores.clone().any(|(name, ..)| *name == "fold_r_squared") {
            table.note("r² is the squared correlation of predictions and outcomes within a fold. Unlike R², it does not mind a bias.");
        }
        table
    }

    fn scores(&self, score: Score) -> Figure {
        let models = || {
            self.selection
                .models
                .iter()
                .take(MOST_DRAWN)
                .zip((0..).map(f64::from))
        };
        let mut dots = Vec::new();
        for ((key, _), at) in models() {
            let scores = self
                .selection
                .details
                .fold_scores
                .get(key)
                .map_or(&[][..], Vec::as_slice);
            // Multiples of the golden ratio spread the dots evenly across the row.
            let spread =
                scores.iter().take(MOST_DOTS).zip(0..).map(|(&value, k)| {
                    (value, at + 0.5 * ((f64::from(k) * 0.618_034).fract() - 0.5))
                });
            dots.extend(spread);
        }
        let pooled = models().filter_map(|((_, ranked), at)| {
            let (estimate, error) = (value(score, ranked)?, ranked.std_error.unwrap_or(f64::NAN));
            Some(Interval {
                at,
                estimate,
                low: estimate - error,
                high: estimate + error,
            })
        });
        let pooled: Vec<Interval> = pooled.collect();
        let values = || {
            dots.iter()
                .map(|dot| dot.0)
                .chain(pooled.iter().map(|interval| interval.estimate))
        };
        let (least, most) = (
            values().fold(f64::INFINITY, f64::min),
            values().fold(0.0, f64::max),
        );
        let axis = if least > 0.0 && most > 30.0 * least {
            Axis::log(heading(score))
        } else {
            heading(score).into()
        };
        let folds = if dots.is_empty() {
            ""
        } else {
            " Grey dots are single folds."
        };
        let caption = format!(
            "Each model's held-out error, with one standard error either side; less is better.{folds} A model that overfits has a few very large errors, and so a wide interval."
        );
        let panel = Panel::new(
            axis,
            Axis::categories("", self.top(MOST_DRAWN).map(|(label, _)| label)),
        );
        Figure::new(
            self.exhibit("scores"),
            caption,
            [panel
                .with(Mark::points(dots).grey().faint())
                .with(Mark::intervals(pooled))],
        )
    }
}
