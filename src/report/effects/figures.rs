//! The figure of an effect: curves along a numeric variable, or else points with intervals.

use indexmap::{IndexMap, IndexSet};

use super::View;
use crate::report::figure::{Axis, Figure, Interval, Mark, Panel};
use crate::report::wording::capitalised;
use crate::results::effects::{EffectKind, Row};
use crate::results::plots::Curves;

/// More rows than this are left to the table.
const MOST_ROWS: usize = 60;
const MOST_SERIES: usize = 8;
/// Up to this many means stand side by side. More need the room of a line each.
const MOST_UPRIGHT: usize = 4;

impl View<'_> {
    pub(super) fn figure(&self) -> Figure {
        let is_level = matches!(self.effect.kind, EffectKind::Means | EffectKind::Predict);
        let panel = match &self.effect.curves {
            Some(curves) => Some(self.curves(curves, is_level)),
            None => self.points(is_level),
        };
        let reading = match (is_level, &self.effect.curves) {
            (true, _) => {
                "Overlapping intervals do not show that two values are alike: a contrast tests that."
            }
            (false, Some(_)) => {
                "Where a band covers the dashed line, the direction of the effect is in doubt."
            }
            (false, None) => {
                "An interval that crosses the dashed line leaves the direction of the effect in doubt."
            }
        };
        let caption = format!(
            "{}, with {} intervals. {reading}",
            self.title(),
            self.context.confidence()
        );
        Figure::new(self.name, caption, panel)
    }

    fn curves(&self, curves: &Curves, is_level: bool) -> Panel {
        let mut panel = Panel::new(self.context.variable(&curves.variable), self.measure());
        panel
            .marks
            .extend((!is_level).then(|| Mark::horizontal(0.0)));
        for (name, points) in &curves.series {
            let marks = [
                Mark::band(points.iter().map(|p| (p.x, p.low, p.high))),
                Mark::line(points.iter().map(|p| (p.x, p.y))),
            ];
            let label = match &curves.by {
                Some(by) => format!("{}: {}", self.context.variable(by), self.level(by, name)),
                None => name.clone(),
            };
            panel.marks.extend(marks.map(|mark| {
                if curves.series.len() > 1 {
                    mark.series(&label)
                } else {
                    mark
                }
            }));
        }
        panel
    }

    /// One line of the figure for each value of the first variable, and a series for the others.
    fn points(&self, is_level: bool) -> Option<Panel> {
        let effect = self.effect;
        let words = |row: &Row| -> Vec<String> {
            let words: Vec<_> = self
                .change(row)
                .into_iter()
                .chain(self.levels(&row.levels))
                .chain(self.category(row))
                .collect();
            if words.is_empty() {
                vec![self.unnamed()]
            } else {
                words
            }
        };
        let n_series = effect
            .estimates
            .values()
            .map(|row| words(row).split_off(1))
            .collect::<IndexSet<_>>()
            .len();
        let on_response = effect.kind == EffectKind::Means && effect.response_scale.is_some();
        let (mut lines, mut series) = (IndexSet::new(), IndexMap::<String, Vec<Interval>>::new());
        for row in effect.estimates.values() {
            let mut line = words(row);
            let rest = line.split_off(if n_series > MOST_SERIES {
                line.len()
            } else {
                1
            });
            let at = lines.insert_full(line.join(", ")).0 as f64;
            let shown = row
                .transformed
                .filter(|_| on_response)
                .unwrap_or_else(|| row.value.map(|value| value));
            let [estimate, low, high] = [shown.estimate, shown.conf_low, shown.conf_high]
                .map(|value| value.unwrap_or(f64::NAN));
            series.entry(rest.join(", ")).or_default().push(Interval {
                at,
                estimate,
                low,
                high,
            });
        }
        if lines.len() > MOST_ROWS
            || effect
                .estimates
                .values()
                .all(|row| row.value.estimate.is_none())
        {
            return None;
        }
        let measure = effect
            .response_scale
            .as_deref()
            .filter(|_| on_response)
            .map_or_else(|| self.measure(), capitalised);
        let is_by_level =
            n_series <= MOST_SERIES && effect.estimates.values().all(|row| row.of.is_none());
        let side = effect
            .variables
            .first()
            .filter(|_| is_by_level)
            .map(|name| self.context.variable(name));
        let is_upright = is_level && lines.len() <= MOST_UPRIGHT;
        let names = Axis::categories(side.unwrap_or_default(), lines);
        let mut panel = if is_upright {
            Panel::new(names, measure)
        } else {
            Panel::new(measure, names)
        };
        panel.marks.extend((!is_level).then(|| Mark::vertical(0.0)));
        let legend = match (
            &effect.variables[usize::from(is_by_level).min(effect.variables.len())..],
            &self.model.outcome.categories[..],
        ) {
            ([only], []) => format!("{}: ", self.context.variable(only)),
            ([], _) => format!("{}: ", self.context.outcome(self.model)),
            _ => String::new(),
        };
        let mark = |(name, intervals): (String, Vec<Interval>)| match name.is_empty() {
            true => Mark::intervals(intervals),
            false => Mark::intervals(intervals).series(format!("{legend}{name}")),
        };
        Some(panel.with_all(series.into_iter().map(mark)))
    }
}
