//! The figures of a model's checks. Each caption says what a problem would look like.

use super::View;
use crate::report::figure::{Figure, Mark, Panel};
use crate::results::plots::Scatter;

/// A figure has at most this many panels.
const MOST_PANELS: usize = 6;

fn with_trend(panel: Panel, scatter: &Scatter) -> Panel {
    panel
        .with(Mark::points(scatter.points.clone()))
        .with(Mark::horizontal(0.0))
        .with(Mark::line(scatter.trend.clone()).colour(1))
}

fn against_normal(label: &str, scatter: &Scatter) -> Panel {
    Panel::new("Normal quantile", label)
        .with(Mark::diagonal())
        .with(Mark::points(scatter.points.clone()))
}

impl View<'_> {
    /// Those that do not apply have no panels.
    pub(super) fn figures(&self) -> Vec<Figure> {
        vec![
            self.quantile_residuals(),
            self.calibration(),
            self.along_predictors(),
            self.group_quantiles(),
            self.distances(),
        ]
    }

    fn figure<'s>(
        &self,
        what: &str,
        caption: &str,
        panels: impl IntoIterator<Item = Panel>,
        shown: impl IntoIterator<Item = &'s Scatter>,
    ) -> Figure {
        let mut caption = match self.context.results.models.len() {
            0 | 1 => caption.to_owned(),
            _ => format!("Model: {}. {caption}", self.context.model(self.id)),
        };
        if shown
            .into_iter()
            .any(|scatter| scatter.total > scatter.points.len())
        {
            caption += " Points are thinned, and the extremes kept.";
        }
        Figure::new(
            self.name(what),
            caption,
            panels.into_iter().take(MOST_PANELS),
        )
    }

    fn quantile_residuals(&self) -> Figure {
        let details = &self.diagnostics.details;
        let panels = (!details.residuals.points.is_empty()).then(|| {
            let first = with_trend(
                Panel::new("Linear predictor", "Quantile residual"),
                &details.residuals,
            );
            [
                first,
                against_normal("Quantile residual", &details.quantiles),
            ]
        });
        let caption = "Quantile residuals, which are standard normal if the model is right, whatever the outcome. A curve \
                       in the first panel would mean a missing term or the wrong link. Points steeper than the dashed line \
                       in the second would mean overdispersion, and a bend at the lower end, too many zeros.";
        self.figure(
            "quantile-residuals",
            caption,
            panels.into_iter().flatten(),
            [&details.residuals],
        )
    }

    fn calibration(&self) -> Figure {
        let panels = self
            .diagnostics
            .details
            .calibration
            .iter()
            .map(|(category, bins)| {
                Panel::new("Predicted probability", "Observed share")
                    .titled(if category.is_empty() {
                        String::new()
                    } else {
                        self.context.category(self.model, category)
                    })
                    .with(Mark::band(bins.iter().map(|bin| (bin.x, bin.low, bin.high))).grey())
                    .with(Mark::diagonal())
                    .with(Mark::points(bins.iter().map(|bin| (bin.x, bin.y))))
            });
        let caption = "Observed shares against predicted probabilities, in bins of rows. The band holds 95% of such shares \
                       if the model is right. Points that arch or snake out of it would mean the wrong link or a missing term.";
        self.figure("calibration", caption, panels, [])
    }

    fn along_predictors(&self) -> Figure {
        let along = &self.diagnostics.details.along;
        let panels = along.iter().map(|each| {
            let measure = match &each.grouping {
                Some(grouping) => {
                    format!("Effect of {}", self.context.grouping(self.model, grouping))
                }
                None => "Residual".into(),
            };
            with_trend(
                Panel::new(self.context.term(self.model, &each.term), measure),
                &each.scatter,
            )
        });
        let caption = "Standardised residuals along each numeric predictor, with their running mean; along a predictor of \
                       whole groups, the groups’ effects. An arch or a wave would mean a curve that the model misses, \
                       and a funnel unequal variance.";
        self.figure(
            "along-predictors",
            caption,
            panels,
            along.iter().map(|each| &each.scatter),
        )
    }

    fn group_quantiles(&self) -> Figure {
        let all = &self.diagnostics.details.group_quantiles;
        let panels = all.iter().map(|each| {
            let std_dev = self
                .model
                .random
                .get(&each.grouping)
                .and_then(|grouping| grouping.sd.get(&each.term));
            let term = std_dev.map_or(each.term.clone(), |sd| {
                self.context.coefficient(&sd.meaning)
            });
            let title = format!(
                "{}: {term}",
                self.context.grouping(self.model, &each.grouping)
            );
            against_normal("Standardised effect", &each.scatter).titled(title)
        });
        let caption = "Group effects against normal quantiles. Each is one draw from what the data say about its group, \
                       which undoes the shrinking of the estimates. A bend would mean skewed effects, a step two kinds \
                       of group, and a lone point a group that does not belong.";
        self.figure(
            "group-quantiles",
            caption,
            panels,
            all.iter().map(|each| &each.scatter),
        )
    }

    fn distances(&self) -> Figure {
        let all = &self.diagnostics.details.influence;
        let panels = all.iter().map(|each| {
            let rank = format!(
                "Rank of {}",
                self.context.grouping(self.model, &each.grouping)
            );
            Panel::new(rank, "Cook’s distance")
                .with(Mark::horizontal(0.0))
                .with(Mark::points(each.distances.points.clone()))
        });
        let caption = "How far leaving out each group moves the coefficients. The points should fall away smoothly: one \
                       far above the rest would be a group that the estimates lean on.";
        self.figure(
            "influence",
            caption,
            panels,
            all.iter().map(|each| &each.distances),
        )
    }
}
