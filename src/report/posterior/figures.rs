//! The figures of a posterior.

use super::Sampling;
use crate::report::figure::{Axis, Figure, Interval, Mark, Panel};
use crate::report::phrases::say;
use crate::results::posterior::{Predictive, Sampled, Shrinkage};

/// The most draws of a chain in a trace, and the most chains.
const MOST_TRACED: usize = 125;
const MOST_CHAINS: usize = 4;

impl Sampling<'_> {
    /// The parameters that have figures, with their densities.
    fn drawn(&self) -> impl Iterator<Item = (&Sampled, &[Vec<(f64, f64)>; 2])> {
        self.summary
            .parameters
            .iter()
            .filter_map(|parameter| Some((parameter, parameter.densities.as_ref()?)))
    }

    fn how_many(&self) -> String {
        match (self.drawn().count(), self.summary.parameters.len()) {
            (shown, all) if shown < all => say!(self.context, "sampling.shown", shown, all),
            _ => String::new(),
        }
    }

    pub(super) fn traces(&self) -> Figure {
        let (length, step) = (self.summary.draws, self.summary.draws.div_ceil(MOST_TRACED));
        let panels = self.drawn().map(|(parameter, _)| {
            let chains = parameter
                .draws
                .chunks(length)
                .take(MOST_CHAINS)
                .zip(1..)
                .map(|(chain, number)| {
                    let points = (1..)
                        .map(f64::from)
                        .zip(chain.iter().copied())
                        .step_by(step);
                    Mark::line(points).series(format!("Chain {number}")).faint()
                });
            Panel {
                height: Some(170.0),
                ..Panel::new("Draw", "Value")
                    .titled(self.label(&parameter.name))
                    .with_all(chains)
            }
        });
        let caption = say!(self.context, "sampling.traces", shown = self.how_many());
        Figure::new(self.name("traces"), caption, panels)
    }

    pub(super) fn densities(&self) -> Figure {
        let panels = self.drawn().map(|(parameter, [posterior, prior])| {
            let marks = [
                Mark::band(posterior.iter().map(|&(x, y)| (x, 0.0, y))).series("Posterior"),
                Mark::line(posterior.iter().copied()).series("Posterior"),
                Mark::line(prior.iter().copied()).series("Prior").dashed(),
            ];
            Panel {
                height: Some(170.0),
                ..Panel::new("Value", "Density")
                    .titled(self.label(&parameter.name))
                    .with_all(marks)
            }
        });
        let caption = say!(self.context, "sampling.densities", shown = self.how_many());
        Figure::new(self.name("densities"), caption, panels)
    }

    pub(super) fn predictive(&self) -> Figure {
        let outcome = self.context.outcome(self.model);
        let panel = |(check, title): (&Predictive, &str)| {
            let simulated = check.simulated.iter();
            let (x, marks) = if check.ticks.is_empty() {
                let band = Mark::band(simulated.clone().map(|bin| (bin.x, bin.low, bin.high)));
                (
                    Axis::from(&outcome),
                    vec![band, Mark::line(simulated.map(|bin| (bin.x, bin.y)))],
                )
            } else {
                let intervals = simulated.map(|bin| Interval {
                    at: bin.x,
                    estimate: bin.y,
                    low: bin.low,
                    high: bin.high,
                });
                let ticks = check
                    .ticks
                    .iter()
                    .map(|tick| self.context.category(self.model, tick));
                (
                    Axis::categories(&outcome, ticks),
                    vec![Mark::intervals(intervals)],
                )
            };
            let simulated = marks.into_iter().map(|mark| mark.series("Simulated"));
            Panel::new(x, "Share of observations")
                .titled(title)
                .with_all(simulated)
                .with(Mark::points(check.observed.iter().copied()).series("Observed"))
        };
        let panels = self
            .summary
            .plots
            .predictive
            .iter()
            .flatten()
            .zip(["Prior predictive", "Posterior predictive"])
            .map(panel);
        let caption = say!(self.context, "sampling.predictive");
        Figure::new(self.name("predictive"), caption, panels)
    }

    pub(super) fn shrinkage(&self) -> Figure {
        let panel = |shrinkage: &Shrinkage| {
            let groups = || (1..).map(f64::from).zip(&shrinkage.groups);
            let links = groups().flat_map(|(x, (alone, partial))| {
                [(x, alone.unwrap_or(*partial)), (x, *partial), (x, f64::NAN)]
            });
            let thinned = if shrinkage.groups.len() < shrinkage.total {
                format!(" ({} of {})", shrinkage.groups.len(), shrinkage.total)
            } else {
                String::new()
            };
            let x = format!(
                "{}, smallest first{thinned}",
                self.context.grouping(self.model, &shrinkage.grouping)
            );
            Panel::new(x, self.label(&shrinkage.term)).with_all([
                Mark::line(links).grey().faint(),
                Mark::line(
                    [0.5, shrinkage.groups.len() as f64 + 0.5].map(|x| (x, shrinkage.pooled)),
                )
                .series("Pooled")
                .grey()
                .dashed(),
                Mark::points(groups().filter_map(|(x, (alone, _))| Some((x, (*alone)?))))
                    .series("Unpooled")
                    .colour(1),
                Mark::points(groups().map(|(x, (_, partial))| (x, *partial)))
                    .series("Partially pooled")
                    .colour(0),
            ])
        };
        let caption = say!(self.context, "sampling.shrinkage");
        Figure::new(
            self.name("shrinkage"),
            caption,
            self.summary.plots.shrinkage.iter().map(panel),
        )
    }

    pub(super) fn pareto_k(&self) -> Figure {
        let panel = Panel::new("Row", "Pareto k")
            .with(Mark::horizontal(0.7))
            .with(Mark::points(self.summary.plots.pareto_k.iter().copied()));
        Figure::new(
            self.name("pareto-k"),
            say!(self.context, "sampling.pareto_k"),
            [panel],
        )
    }
}
