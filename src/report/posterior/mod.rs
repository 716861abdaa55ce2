//! The sections on priors and sampling.

mod figures;

use super::escape::{slug, spreadsheet};
use super::number::{count, counted};
use super::phrases::say;
use super::section::Section;
use super::table::{Cell, Table};
use super::{Context, Files};
use crate::results::Model;
use crate::results::posterior::{Loo, PosteriorSummary};

/// Below this E-BFMI the sampler explores the posterior's tails too slowly.
const LEAST_E_BFMI: f64 = 0.3;

/// One model's posterior, as the report shows it.
struct Sampling<'a> {
    context: &'a Context<'a>,
    id: &'a str,
    model: &'a Model,
    summary: &'a PosteriorSummary,
}

fn posteriors<'a>(context: &'a Context) -> impl Iterator<Item = Sampling<'a>> {
    let models = context.results.models.iter();
    models.filter_map(move |(id, model)| {
        Some(Sampling {
            context,
            id,
            model,
            summary: model.posterior.as_ref()?,
        })
    })
}

/// One section for each posterior.
pub(super) fn sections(context: &Context) -> Vec<Section> {
    posteriors(context)
        .map(|sampling| sampling.section())
        .collect()
}

/// The draws of each posterior whose spec asks for them, in the columns of R's posterior package.
pub(super) fn files(context: &Context) -> Files {
    let wanted = posteriors(context)
        .filter(|sampling| sampling.summary.save_draws)
        .enumerate();
    let mut files = Files::new();
    for (number, Sampling { id, summary, .. }) in wanted {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let names = summary
            .parameters
            .iter()
            .map(|parameter| spreadsheet(&parameter.name));
        let draws = (0..summary.chains * summary.draws).map(|draw| {
            let places = [draw / summary.draws, draw % summary.draws, draw]
                .map(|place| (place + 1).to_string());
            places
                .into_iter()
                .chain(
                    summary
                        .parameters
                        .iter()
                        .map(|parameter| parameter.draws[draw].to_string()),
                )
                .collect()
        });
        let header: Vec<String> = [".chain", ".iteration", ".draw"]
            .map(String::from)
            .into_iter()
            .chain(names)
            .collect();
        std::iter::once(header)
            .chain(draws)
            .try_for_each(|record| writer.write_record(record))
            .expect("memory takes any record");
        let mut path = format!("tables/{}.csv", slug(&format!("draws-{id}")));
        if files.iter().any(|file| file.0 == path) {
            path.insert_str(path.len() - ".csv".len(), &format!(".{}", number + 1));
        }
        files.push((path, writer.into_inner().expect("memory takes any record")));
    }
    files
}

/// A model's leave-one-out score, for the tables of fit.
pub(super) fn elpd(model: &Model) -> Option<f64> {
    model.loo.as_ref()?.elpd
}

/// Sentences for the methods, on a model's priors and sampler.
pub(super) fn methods(context: &Context, model: &Model) -> Vec<String> {
    let Some(summary) = &model.posterior else {
        return Vec::new();
    };
    let given = summary.priors.iter().filter(|it| !it.default);
    let given = Vec::from_iter(given.map(|it| {
        say!(
            context,
            "methods.prior",
            prior = it.prior,
            parameter = it.parameter
        )
    }));
    let key = match given.len() {
        0 => "methods.default_priors",
        1..=8 if given.len() == summary.priors.len() => "methods.given_priors",
        1..=8 => "methods.some_priors",
        _ => "methods.many_priors",
    };
    let chains = counted(summary.chains, "chain");
    let [warmup, draws] = [summary.warmup, summary.draws].map(count);
    vec![
        say!(context, key, priors = given.join("; ")),
        say!(context, "methods.sampler", chains, warmup, draws),
    ]
}

/// For the report: how each sampler fared, by its worst parameter.
pub(super) fn convergence(context: &Context) -> Vec<String> {
    let sentences = posteriors(context).filter_map(|Sampling { id, summary, .. }| {
        let estimates = || summary.parameters.iter().map(|it| &it.estimate);
        let rhat = estimates().filter_map(|it| it.rhat).reduce(f64::max)?;
        let sizes = estimates().flat_map(|it| [it.ess_bulk, it.ess_tail]);
        let size = count(sizes.flatten().reduce(f64::min)? as usize);
        let (model, rhat) = (context.model_in_sentence(id), super::number::fixed(rhat, 3));
        let divergences = count(summary.divergences);
        Some(say!(
            context,
            "sampling.convergence",
            model,
            rhat,
            size,
            divergences
        ))
    });
    sentences.collect()
}

impl Sampling<'_> {
    fn section(&self) -> Section {
        let mut section = Section::new(self.context.model(self.id));
        section.table(self.priors());
        section.text(self.health());
        section.table(self.convergence());
        section.figure(self.traces());
        section.figure(self.densities());
        section.figure(self.predictive());
        section.figure(self.shrinkage());
        if let Some(loo) = &self.model.loo {
            section.table(self.leave_one_out(loo));
            if loo.n_unreliable > 0 {
                section.figure(self.pareto_k());
            }
        }
        section
    }

    fn name(&self, what: &str) -> String {
        format!("{}-{what}", self.id)
    }

    /// A coefficient's label, or else the parameter's name.
    fn label(&self, name: &str) -> String {
        let plain = self
            .model
            .coefficients
            .get(name)
            .filter(|coefficient| coefficient.meaning.equation.is_none());
        plain.map_or_else(
            || name.to_owned(),
            |coefficient| self.context.coefficient(&coefficient.meaning),
        )
    }

    fn table(&self, name: &str, caption: &str, headings: &[&str]) -> Table {
        Table::new(
            self.name(name),
            format!("{caption}: {}", self.context.model(self.id)),
            headings.iter().copied(),
        )
    }

    fn priors(&self) -> Table {
        let mut table = self.table("priors", "Priors", &["Parameter", "Prior", "Source"]);
        for prior in &self.summary.priors {
            let source = match (prior.default, &prior.applies) {
                (false, _) => "Given".to_owned(),
                (true, None) => "Default".to_owned(),
                (true, Some(how)) => format!("Default, {how}"),
            };
            table.row([
                Cell::text(self.label(&prior.parameter)),
                Cell::code(&prior.prior),
                Cell::text(source),
            ]);
        }
        if self.summary.priors.iter().any(|prior| prior.default) {
            table.note(say!(self.context, "sampling.default_priors"));
        }
        table
    }

    fn health(&self) -> String {
        let (summary, allowed) = (self.summary, self.summary.deepest_allowed);
        let mut sentences = Vec::new();
        let (context, depth) = (self.context, summary.tree_depth);
        sentences.push(match summary.divergences {
            0 => say!(context, "sampling.none_diverged"),
            count => say!(context, "sampling.diverged", count),
        });
        sentences.push(match summary.cut_short {
            0 => say!(context, "sampling.depth", depth, allowed),
            count => say!(context, "sampling.cut_short", count, allowed),
        });
        sentences.extend(summary.e_bfmi.map(|least| {
            let key = match least < LEAST_E_BFMI {
                true => "sampling.low_energy",
                false => "sampling.ample_energy",
            };
            say!(context, key, least = super::number::fixed(least, 2))
        }));
        sentences.join(" ")
    }

    fn convergence(&self) -> Table {
        let mut table = self.table(
            "convergence",
            "Convergence",
            &[
                "Parameter",
                "Mean",
                "SD",
                "MCSE",
                "R-hat",
                "Bulk ESS",
                "Tail ESS",
            ],
        );
        for parameter in &self.summary.parameters {
            let (estimate, whole) = (&parameter.estimate, |size: Option<f64>| {
                Cell::count(size.map(|size| size as usize))
            });
            table.row([
                Cell::text(self.label(&parameter.name)),
                Cell::number(estimate.estimate).beside(estimate.std_error),
                Cell::number(estimate.std_error),
                Cell::number(estimate.mcse),
                Cell::fixed(estimate.rhat, 3),
                whole(estimate.ess_bulk),
                whole(estimate.ess_tail),
            ]);
        }
        table.note(say!(self.context, "sampling.convergence_note"));
        self.context
            .cautions("models", self.id)
            .into_iter()
            .for_each(|caution| table.note(caution));
        table
    }

    fn leave_one_out(&self, loo: &Loo) -> Table {
        let mut table = self.table(
            "leave-one-out",
            "Leave-one-out prediction",
            &["Statistic", "Value"],
        );
        table.row([
            Cell::text("Expected log predictive density (elpd)"),
            Cell::fixed(loo.elpd, 1),
        ]);
        table.row([
            Cell::text("Its standard error"),
            Cell::fixed(loo.std_error, 1),
        ]);
        table.row([
            Cell::text("Effective number of parameters"),
            Cell::fixed(loo.p_loo, 1),
        ]);
        table.row([
            Cell::text("Largest Pareto k"),
            Cell::fixed(loo.largest_k, 2),
        ]);
        table.row([
            Cell::text("Rows with Pareto k above 0.7"),
            Cell::count(loo.n_unreliable),
        ]);
        table.note(say!(self.context, "sampling.leave_one_out"));
        if loo.n_unreliable > 0 {
            table.note(say!(self.context, "sampling.unreliable"));
        }
        table
    }
}
