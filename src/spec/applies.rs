//! Which of a model's options apply to it.

use super::{DfMethod, FamilyName, Method, Model, StandardErrors, VarianceIntervals};
use crate::{Error, Result};

const MOST_NODES: usize = 100;
const REPLICATES: std::ops::RangeInclusive<usize> = 20..=100_000;

/// Refuses the options that do not apply. `own` lists the keys that were not inherited.
///
/// An inherited option that only tunes a method lapses with that method, so that `method: bayes`
/// is a change of one line. One that changes what is modelled never lapses silently.
pub(super) fn settle(model: &mut Model, own: &[&str]) -> Result<()> {
    check_family(model, own)?;
    settle_method(model, own)?;
    if model
        .nodes
        .is_some_and(|nodes| !(1..=MOST_NODES).contains(&nodes))
    {
        let message = format!("`nodes` must be from 1 to {MOST_NODES}");
        return Err(Error::new(message).about("nodes"));
    }
    check_replicates(model.replicates)?;
    if model.df == DfMethod::KenwardRoger {
        let refuse = |message: &str, help: &str| Err(Error::new(message).help(help).about("df"));
        if model.standard_errors == StandardErrors::Robust {
            let message = "robust standard errors have their own degrees of freedom";
            return refuse(message, "remove `df` or `standard_errors`");
        }
        if model.method == Method::Ml {
            return refuse(
                "`df: kenward_roger` needs a fit by REML",
                "remove `df` or `method: ml`",
            );
        }
    }
    Ok(())
}

pub(super) fn check_replicates(replicates: Option<usize>) -> Result<()> {
    if replicates.is_some_and(|count| !REPLICATES.contains(&count)) {
        let message = format!(
            "`replicates` must be from {} to {}",
            REPLICATES.start(),
            REPLICATES.end()
        );
        return Err(Error::new(message).about("replicates"));
    }
    Ok(())
}

fn check_family(model: &Model, own: &[&str]) -> Result<()> {
    use FamilyName::{Binomial, Gamma, Gaussian, Hazard, Multinomial, NegativeBinomial, Poisson};
    let family = model.family.name();
    let links = model.family.links();
    if !links.contains(&model.link) {
        let link = model.link.name();
        return Err(Error::new(format!(
            "`link: {link}` does not apply to `family: {family}`"
        ))
        .suggest("", links.iter().map(|link| link.name()))
        .about("link"));
    }
    let options: [(&str, bool, &[FamilyName]); 7] = [
        ("event", model.event.is_some(), &[Binomial, Hazard]),
        ("reference", model.reference.is_some(), &[Multinomial]),
        ("trials", model.trials.is_some(), &[Binomial]),
        (
            "exposure",
            model.exposure.is_some(),
            &[Poisson, NegativeBinomial],
        ),
        ("overdispersion", model.overdispersion, &[Binomial, Poisson]),
        (
            "zero_inflation",
            model.zero_inflation.is_some(),
            &[Poisson, NegativeBinomial],
        ),
        (
            "weights",
            model.weights.precision.is_some(),
            &[Gaussian, Gamma],
        ),
    ];
    for (key, used, families) in options {
        if used && !families.contains(&model.family) {
            let names: Vec<_> = families
                .iter()
                .map(|name| format!("`{}`", name.name()))
                .collect();
            let option = if key == "weights" {
                "weights: {precision: …}"
            } else {
                key
            };
            let fix = match own.contains(&key) {
                true => "remove it, or change `family`".to_owned(),
                false => format!("write an empty `{key}:` in the extending model to drop it"),
            };
            return Err(
                Error::new(format!("`{option}` does not apply to `family: {family}`"))
                    .help(format!("it is for {}: {fix}", names.join(" and ")))
                    .about(key),
            );
        }
    }
    if model.overdispersion && model.zero_inflation.is_some() {
        return Err(
            Error::new("`overdispersion` cannot be combined with `zero_inflation`")
                .help("use `family: negative_binomial` for the overdispersion")
                .about("overdispersion"),
        );
    }
    Ok(())
}

fn settle_method(model: &mut Model, own: &[&str]) -> Result<()> {
    let defaults = Model::new(model.formula.clone(), model.family);
    let maximised = !matches!(model.method, Method::Bayes | Method::Tree);
    let linear = maximised && model.family == FamilyName::Gaussian;
    macro_rules! only {
        ($key:ident, $applies:expr, $to:expr) => {
            let (applies, key) = ($applies, stringify!($key));
            if !applies && own.contains(&key) {
                return Err(Error::new(format!("`{key}` applies only to {}", $to))
                    .help(format!("remove `{key}`, or change the model"))
                    .about(key));
            } else if !applies {
                model.$key = defaults.$key;
            }
        };
    }
    let not_maximised = "likelihood fits, not to `method: bayes` or `method: tree`";
    only!(priors, model.method == Method::Bayes, "`method: bayes`");
    only!(sampler, model.method == Method::Bayes, "`method: bayes`");
    only!(nodes, model.method == Method::Agq, "`method: agq`");
    only!(df, linear, "`family: gaussian`, fitted by REML or ML");
    only!(standard_errors, maximised, not_maximised);
    only!(variance_intervals, maximised, not_maximised);
    only!(
        replicates,
        model.variance_intervals == VarianceIntervals::Bootstrap,
        "`variance_intervals: bootstrap`"
    );
    only!(
        baseline,
        model.family == FamilyName::Gaussian && model.method != Method::Tree,
        "linear models"
    );
    Ok(())
}
