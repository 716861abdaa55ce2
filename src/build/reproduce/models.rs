//! The part of the script that refits one model, and says where R does so differently.

use super::syntax::{comment, name, step_expression, text, texts};
use crate::formula::{Expr, Parts};
use crate::inference::Fitted;
use crate::results;
use crate::spec::{DfMethod, FamilyName, Method, Model, StandardErrors};

/// The most nodes that lme4 and ordinal can be relied on to take.
const MOST_NODES: usize = 25;

pub(super) fn refit(fitted: &Fitted, results: &results::Model) -> String {
    let mut code = format!("\n{}\n", comment(&format!("---- Model {} ----", fitted.id)));
    let (function, arguments) = match call(fitted) {
        Ok(call) => call,
        Err(why) => {
            return code
                + &comment(why)
                + &format!(
                    "message({})\n",
                    text(&format!("Model {}: {why}", fitted.id))
                );
        }
    };
    code.extend(differences(fitted).into_iter().map(comment));
    let model = &fitted.spec;
    let mut lines = vec![format!("rows <- {}", usable(model))];
    if let Some(column) = &model.weights.frequency {
        lines.push(format!(
            "rows <- rows[rep(seq_len(nrow(rows)), rows${}), , drop = FALSE]",
            name(column)
        ));
    }
    let formula = formula(fitted, &mut lines);
    let options: String = arguments
        .iter()
        .map(|argument| format!(", {argument}"))
        .collect();
    lines.push(format!(
        "fit <- {}(\n    {formula},\n    data = rows{options}\n  )",
        function.trim_start_matches("stats::")
    ));
    lines.push(match (model.df, function) {
        (DfMethod::KenwardRoger, "lmerTest::lmer") => {
            "print(summary(fit, ddf = \"Kenward-Roger\"))".to_owned()
        }
        (_, "rpart::rpart") => "print(fit)".to_owned(),
        _ => "print(summary(fit))".to_owned(),
    });
    let estimates = results.thresholds.iter().chain(
        results
            .coefficients
            .iter()
            .map(|(term, coefficient)| (term, &coefficient.value)),
    );
    // The straight part of a smooth has no counterpart in mgcv.
    let estimates: Vec<String> = estimates
        .filter(|(term, _)| !term.starts_with("s("))
        .filter_map(|(term, value)| Some(format!("    {} = {:.6e}", text(term), value.estimate?)))
        .collect();
    if !estimates.is_empty() {
        lines.push(format!(
            "beside_tierfit(fit, c(\n{}\n  ))",
            estimates.join(",\n")
        ));
    }
    let package = function.split("::").next().unwrap_or(function);
    let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    code + &format!(
        "if (begin({}, {})) try({{\n{body}}})\n",
        text(&fitted.id),
        text(package)
    )
}

/// Code for the rows of `d` that a model can use.
pub(super) fn usable(model: &Model) -> String {
    let rows = model.filter.as_ref().map_or("d".to_owned(), |filter| {
        format!("subset(d, {})", step_expression(filter))
    });
    // Where an expression deals with missing values itself, R's own rule applies to its result.
    let formulas = [&model.formula].into_iter().chain(&model.zero_inflation);
    let parts = formulas.flat_map(|formula| formula.response.iter().chain(formula.predictors()));
    let handles_missing = |part: &Expr| {
        ["is.na", "ifelse", "recode"]
            .iter()
            .any(|function| part.as_call(function).is_some())
    };
    let strict = parts.filter(|part| !part.descendants().any(handles_missing));
    let columns: indexmap::IndexSet<&str> = strict
        .flat_map(Expr::columns)
        .chain(model.keyed_columns())
        .collect();
    format!("complete_rows({rows}, {})", texts(columns))
}

/// The formula in R's terms. `lines` gets whatever must be done to the rows first.
fn formula(fitted: &Fitted, lines: &mut Vec<String>) -> String {
    let (model, response) = (&fitted.spec, &fitted.design.response);
    let mut parts: Parts = (*model.formula).clone();
    let outcome = parts.response.take().unwrap_or_else(|| Expr::column(""));
    let is_event = |status: &Expr| {
        format!(
            "as.character({status:#}) == {}",
            text(response.event.as_deref().unwrap_or("1"))
        )
    };
    let mut baseline = "";
    let left = match (model.family, &model.trials, outcome.as_call("Surv")) {
        (_, _, Some([start @ .., stop, status])) => {
            let start = start
                .first()
                .map_or("0".to_owned(), |start| format!("{:#}", start.value));
            let (stop, ended) = (&stop.value, is_event(&status.value));
            lines.push(format!("rows <- person_periods(rows, with(rows, data.frame(start = {start}, stop = {stop:#}, ended = {ended})))"));
            lines.extend(stop.as_column().map(|column| {
                format!(
                    "rows${} <- as.numeric(as.character(rows$.period))",
                    name(column)
                )
            }));
            // With the periods first, R gives each a coefficient, and the other factors contrasts.
            (baseline, parts.fixed.intercept) = ("0 + .period + ", true);
            ".event".to_owned()
        }
        (_, Some(trials), _) => format!("cbind({outcome:#}, {} - ({outcome:#}))", name(trials)),
        (FamilyName::Binomial, ..) if response.event.is_some() => {
            format!("I({})", is_event(&outcome))
        }
        (FamilyName::Ordinal | FamilyName::Multinomial, ..) => {
            format!("with_levels({outcome:#}, {})", texts(&response.categories))
        }
        _ => format!("{outcome:#}"),
    };
    let right = parts.to_string();
    let mut right = right.trim_start_matches("~ ");
    if !baseline.is_empty() && (right == "1" || right.starts_with("1 + ")) {
        right = right.get(4..).unwrap_or("0");
    }
    let exposure = model.exposure.as_ref().map_or(String::new(), |column| {
        format!(" + offset(log({}))", name(column))
    });
    format!("{left} ~ {baseline}{right}{exposure}")
}

/// R's function and its further arguments, or else why there is none.
fn call(fitted: &Fitted) -> Result<(&'static str, Vec<String>), &'static str> {
    use FamilyName::{Gamma, Gaussian, Multinomial, NegativeBinomial, Ordinal, Poisson};
    let model = &fitted.spec;
    let (has_groups, has_smooths) = (
        !model.formula.random.is_empty(),
        !model.formula.smooths.is_empty(),
    );
    let link = text(model.link.name());
    let quasi = if model.overdispersion && !has_groups {
        "quasi"
    } else {
        ""
    };
    let family = match model.family {
        Gaussian => "family = gaussian()".to_owned(),
        Gamma => format!("family = Gamma({link})"),
        Poisson => format!("family = {quasi}poisson({link})"),
        NegativeBinomial if has_smooths => format!("family = mgcv::nb(link = {link})"),
        NegativeBinomial => format!("family = glmmTMB::nbinom2({link})"),
        _ => format!("family = {quasi}binomial({link})"),
    };
    let nodes = format!(
        "nAGQ = {}",
        model.nodes.unwrap_or(MOST_NODES).min(MOST_NODES)
    );
    let nodes = (wants_quadrature(fitted) && has_quadrature_in_r(fitted)).then_some(nodes);
    let zeros = model
        .zero_inflation
        .as_ref()
        .map(|formula| format!("ziformula = {}", **formula));
    let (function, mut arguments) = match model.family {
        _ if fitted.fit.method == Method::Tree => ("rpart::rpart", vec![]),
        _ if has_smooths
            && (has_groups || zeros.is_some() || matches!(model.family, Ordinal | Multinomial)) =>
        {
            return Err(
                "R's usual packages have no equivalent of a smooth in this model. The nearest are gamm4 and mgcv's gam().",
            );
        }
        _ if has_smooths => ("mgcv::gam", vec![family, "method = \"REML\"".to_owned()]),
        Multinomial if has_groups => {
            return Err(
                "R's usual packages have no multinomial model with groups. The nearest is mclogit's mblogit(), which uses PQL.",
            );
        }
        Multinomial => (
            "nnet::multinom",
            vec!["trace = FALSE, reltol = 1e-14, maxit = 10000".to_owned()],
        ),
        Ordinal if has_groups => (
            "ordinal::clmm",
            [format!("link = {link}")]
                .into_iter()
                .chain(nodes)
                .collect(),
        ),
        Ordinal => ("ordinal::clm", vec![format!("link = {link}")]),
        Gaussian if has_groups && fitted.fit.method == Method::Ml => {
            ("lmerTest::lmer", vec!["REML = FALSE".to_owned()])
        }
        Gaussian if has_groups => ("lmerTest::lmer", vec![]),
        Gaussian => ("stats::lm", vec![]),
        _ if uses_glmmtmb(model) => (
            "glmmTMB::glmmTMB",
            [family].into_iter().chain(zeros).collect(),
        ),
        NegativeBinomial => ("MASS::glm.nb", vec![format!("link = {link}")]),
        _ if has_groups => ("lme4::glmer", [family].into_iter().chain(nodes).collect()),
        _ => ("stats::glm", vec![family]),
    };
    arguments.extend(
        model
            .weights
            .precision
            .as_ref()
            .map(|column| format!("weights = {}", name(column))),
    );
    Ok((function, arguments))
}

fn uses_glmmtmb(model: &Model) -> bool {
    let has_own_scale = matches!(
        model.family,
        FamilyName::NegativeBinomial | FamilyName::Gamma
    );
    model.zero_inflation.is_some() || (has_own_scale && !model.formula.random.is_empty())
}

fn wants_quadrature(fitted: &Fitted) -> bool {
    matches!(fitted.fit.method, Method::Agq | Method::Laplace6)
}

fn has_quadrature_in_r(fitted: &Fitted) -> bool {
    matches!(&fitted.design.matrices.random[..], [term] if term.columns.ncols() == 1)
        && !uses_glmmtmb(&fitted.spec)
}

/// Why R's numbers will not be tierfit's.
fn differences(fitted: &Fitted) -> Vec<&'static str> {
    let (model, method) = (&fitted.spec, fitted.fit.method);
    let has_groups = !model.formula.random.is_empty();
    let is_factor = |variable: &Expr| {
        !matches!(
            fitted.table.evaluate(variable),
            Ok(crate::data::Column::Numeric(_))
        )
    };
    let has_uncorrelated_factor = model
        .formula
        .random
        .iter()
        .any(|term| !term.correlated && term.effects.variables().any(is_factor));
    let notes = [
        (
            method == Method::Bayes,
            "tierfit sampled the posterior. This is the likelihood fit, which it resembles where the priors are weak. brms takes the same formula.",
        ),
        (
            method == Method::Tree,
            "rpart grows and prunes its tree by other rules and other folds.",
        ),
        (
            method == Method::Pql,
            "R has no restricted PQL. This is a likelihood fit, so the estimates will differ.",
        ),
        (
            method == Method::Laplace6,
            "R has no sixth-order Laplace expansion. The nearest method that it has is used.",
        ),
        (
            method == Method::Agq && !has_quadrature_in_r(fitted),
            "tierfit used adaptive quadrature. For this model R has only Laplace, so the estimates will differ.",
        ),
        (
            model.overdispersion && has_groups,
            "lme4 has no level-1 scale, and leaves it out.",
        ),
        (
            has_groups && model.family != FamilyName::Gaussian && method != Method::Bayes,
            "R tests with z, and tierfit with t.",
        ),
        (
            fitted.fit.is_corrected(),
            "R's standard errors have no correction for few groups. `standard_errors: model` gives them.",
        ),
        (
            model.standard_errors == StandardErrors::Robust,
            "These standard errors are the model's own. The clubSandwich package has robust ones.",
        ),
        (
            !model.formula.smooths.is_empty(),
            "mgcv has another basis for a smooth, so the curve will differ a little.",
        ),
        (
            has_uncorrelated_factor,
            "With ||, R leaves the effects of a factor's levels correlated, and tierfit does not.",
        ),
        (
            model.weights.precision.is_some() && uses_glmmtmb(model),
            "glmmTMB takes weights as frequencies, and has no precision weights.",
        ),
    ];
    notes
        .into_iter()
        .filter_map(|(applies, note)| applies.then_some(note))
        .collect()
}
