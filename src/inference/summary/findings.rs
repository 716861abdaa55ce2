//! The notes and warnings that follow from a fit alone.

use indexmap::IndexMap;

use crate::design::{INTERCEPT, Nesting};
use crate::error::listed;
use crate::family::ModelPart;
use crate::fit::{Exact, State, Uncertainty};
use crate::inference::Fitted;
use crate::results::{Code, Coefficient, Finding, Flag, Grouping, Model, Severity};

/// With this many groups, a lone variance of zero is a fair estimate, and no longer a doubt.
const ENOUGH_GROUPS: usize = 15;
/// Past this share of the rows or of the groups, those that remain may no longer stand for the whole.
const MANY_DROPPED: f64 = 0.25;

pub(crate) fn of_fit(fitted: &Fitted, nesting: &Nesting, model: &Model) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut add = |code, found: Option<(Severity, String)>| {
        findings.extend(found.map(|(severity, message)| {
            Finding::new(code, severity, "models", &fitted.id, message)
        }));
    };
    add(Code::RowsDropped, rows_dropped(fitted));
    if fitted.fit.tree.is_none() {
        add(Code::NotConverged, not_converged(fitted));
        add(Code::AliasedTerm, aliased(fitted));
        add(Code::Separation, separation(fitted, model));
        add(Code::PerfectFit, perfect_fit(fitted));
        add(Code::EmptyCategory, empty_categories(fitted));
    }
    for (index, (name, grouping)) in nesting.as_written().into_iter().zip(&model.random) {
        let mut terms = fitted.design.matrices.terms_of(index);
        if fitted.fit.exact.is_none() && terms.any(|term| fitted.fit.random[term].on_boundary) {
            add(Code::SingularFit, Some(singular(name, grouping)));
        }
        add(Code::FewGroups, few_groups(name, grouping, model));
    }
    findings
}

fn rows_dropped(fitted: &Fitted) -> Option<(Severity, String)> {
    let (design, rows) = (&fitted.design, &fitted.design.rows);
    let dropped = rows.incomplete();
    let mut shares = vec![dropped as f64 / rows.available as f64];
    let mut sentences = Vec::new();
    if dropped > 0 {
        let causes = (rows.missing.iter()).map(|(name, count)| format!("`{name}` in {count}"));
        sentences.push(format!(
            "{dropped} of {} rows ({:.1}%) {} left out for a missing value: {}.",
            rows.available,
            100.0 * shares[0],
            if dropped == 1 { "was" } else { "were" },
            Vec::from_iter(causes).join(", ")
        ));
    }
    for groups in &design.groups {
        let Some(&lost) = design.lost_groups.get(&groups.name) else {
            continue;
        };
        let (name, all) = (&groups.name, groups.levels.len() + lost);
        let (has, is) = if lost == 1 {
            ("has", "is")
        } else {
            ("have", "are")
        };
        let cause = match (dropped, rows.left_for_others, rows.weightless) {
            (_, 0, 0) => "complete row",
            (0, _, 0) => "row that every model can use",
            (0, 0, _) => "row with any weight or trials",
            _ => "row that can be used",
        };
        shares.push(lost as f64 / all as f64);
        sentences.push(format!(
            "{lost} of the {all} groups of `{name}` {has} no {cause}, and {is} lost whole."
        ));
    }
    sentences.first()?;
    let outcome = (fitted.spec.formula.response.iter()).flat_map(|response| response.columns());
    let outcome = Vec::from_iter(outcome);
    let lack_only_the_outcome = rows
        .missing
        .keys()
        .all(|name| outcome.contains(&name.as_str()));
    sentences.push(match (dropped, lack_only_the_outcome) {
        (0, _) => "The estimates describe the groups that remain.",
        (_, true) => "The estimates stand unless an outcome is missing because of what it would have been.",
        _ => "The estimates describe the complete rows, and can be biased if being missing depends on the outcome.",
    }.into());
    let severity = match shares.iter().any(|&share| share > MANY_DROPPED) {
        true => Severity::Warning,
        false => Severity::Note,
    };
    Some((severity, sentences.join(" ")))
}

fn not_converged(fitted: &Fitted) -> Option<(Severity, String)> {
    let (search, fit) = (fitted.fit.search, &fitted.fit);
    // A sampler's convergence is judged from its draws.
    if search.converged || matches!(fit.uncertainty, Uncertainty::Draws(_)) {
        return None;
    }
    let seen = match fit.nodes {
        Some(nodes) if search.remaining_gain < 1e-6 => {
            format!("The estimates were still moving at {nodes} quadrature nodes")
        }
        _ => format!(
            "The optimiser stopped after {} steps, short of the optimum",
            search.iterations
        ),
    };
    let message = format!(
        "{seen}. The estimates and their standard errors may be wrong. The model may be too rich for its data."
    );
    Some((Severity::Warning, message))
}

fn named_with(fitted: &Fitted, state: State) -> Option<Vec<String>> {
    let names = fitted
        .design
        .coefficient_names()
        .into_iter()
        .chain(fitted.design.threshold_names());
    let found: Vec<String> = names
        .zip(&fitted.fit.states)
        .filter(|(_, own)| **own == state)
        .map(|(name, _)| name)
        .collect();
    Some(found).filter(|found| !found.is_empty())
}

fn aliased(fitted: &Fitted) -> Option<(Severity, String)> {
    let names = named_with(fitted, State::Aliased)?;
    let (has, its, it) = if names.len() == 1 {
        ("has", "its column repeats", "it")
    } else {
        ("have", "their columns repeat", "them")
    };
    let message = format!(
        "{} {has} no estimate: {its} earlier ones, or no row has that combination of levels. The other coefficients \
         are those of the model without {it}, and take up any effect.",
        listed(&names)
    );
    Some((Severity::Warning, message))
}

fn perfect_fit(fitted: &Fitted) -> Option<(Severity, String)> {
    let message = "The predictors give the outcome exactly, in every row. With no error to measure them against, the \
                   estimates have no standard errors, intervals or p-values. Look for a predictor that the outcome \
                   was computed from, or that was computed from the outcome.";
    (fitted.fit.exact == Some(Exact::NoResidual)).then(|| (Severity::Warning, message.to_owned()))
}

fn separation(fitted: &Fitted, model: &Model) -> Option<(Severity, String)> {
    if let Some(Exact::WithinGroups(grouping)) = fitted.fit.exact {
        let name = &fitted.design.matrices.groupings[grouping].name;
        let message = format!(
            "Each group of `{name}` has the same outcome in all its rows, so the variance between them is infinite, \
             and the coefficients with it. No standard error or p-value is given. Keep one row a group, and remove \
             the random term of `{name}`."
        );
        return Some((Severity::Warning, message));
    }
    let names = named_with(fitted, State::Infinite);
    let Some(names) = names else {
        return unbounded_precision(model);
    };
    let vanishes = |(part, own): &(&ModelPart, &IndexMap<String, Coefficient>)| {
        let is_minus = |own: &Coefficient| own.value.flag == Some(Flag::MinusInfinity);
        names == [part.qualified(INTERCEPT)] && own.values().next().is_some_and(is_minus)
    };
    if let Some((part, _)) = model.other_parts.iter().find(vanishes) {
        let message = format!(
            "The probability in `{0}` is estimated as zero, so its log-odds are infinite. \
             The other estimates are those of the model without it: `{0}` can go.",
            part.key()
        );
        return Some((Severity::Note, message));
    }
    let is_period = |name: &String| {
        let variables = model
            .coefficients
            .get(name)
            .map(|coefficient| &coefficient.meaning.variables[..]);
        let first = model
            .coefficients
            .first()
            .map(|(_, first)| &first.meaning.term);
        fitted.design.periods.is_some()
            && variables.is_some()
            && Some(&model.coefficients[name].meaning.term) == first
    };
    let (is, gets) = if names.len() == 1 {
        ("estimate of", "is")
    } else {
        ("estimates of", "are")
    };
    let (seen, remedy) = match names.iter().all(is_period) {
        true => (
            "in such a period nobody at risk had the event, or everybody did",
            " That does the other coefficients no harm; to estimate its hazard, merge it with a neighbouring period.",
        ),
        false => (
            "the outcome never varies for some values of the predictors",
            "",
        ),
    };
    let message = format!(
        "The {is} {} {gets} infinite: {seen}. No standard error or p-value is given there, and the other estimates \
         rest on the remaining rows.{remedy}",
        listed(&names)
    );
    Some((Severity::Warning, message))
}

fn unbounded_precision(model: &Model) -> Option<(Severity, String)> {
    let (parameter, mut estimates) = (model.family.parameter?, model.precision.values());
    let simpler = parameter
        .limit
        .filter(|_| estimates.any(|it| it.flag == Some(Flag::PlusInfinity)))?;
    let message = format!(
        "The estimate of `{}` is infinite: the outcome varies no more than a {} model allows. \
         The coefficients are those of that model, so `family: {}` says the same more simply.",
        parameter.key,
        simpler.noun,
        simpler.name()
    );
    Some((Severity::Note, message))
}

fn empty_categories(fitted: &Fitted) -> Option<(Severity, String)> {
    let empty = Some(&fitted.design.response.empty_categories).filter(|empty| !empty.is_empty())?;
    let message = format!(
        "No row that the model uses has the outcome {}. The model is fitted to the other categories, and says nothing \
         of a category that was never seen. Check the levels under `factors`, and any `filter`.",
        listed(empty)
    );
    Some((Severity::Note, message))
}

fn singular(name: &str, grouping: &Grouping) -> (Severity, String) {
    let zero: Vec<&String> = grouping
        .sd
        .iter()
        .filter(|(_, sd)| sd.value.flag == Some(Flag::Boundary))
        .map(|(term, _)| term)
        .collect();
    let perfect = grouping
        .cor
        .values()
        .find(|cor| cor.value.flag == Some(Flag::Boundary) && cor.value.estimate.is_some());
    let seen = match perfect {
        _ if !zero.is_empty() => format!(
            "The variance between the groups of `{name}` is estimated as zero for {}",
            listed(&zero)
        ),
        Some(cor) => {
            let sign = if cor.covariance < 0.0 { "−" } else { "+" };
            format!(
                "The correlation of {} between the groups of `{name}` is estimated as {sign}1",
                listed(&cor.between)
            )
        }
        None => format!(
            "One of the effects of `{name}` is estimated as an exact combination of the others"
        ),
    };
    if grouping.sd.len() > 1 {
        let message = format!(
            "{seen}. The data cannot support so rich a random part: its variances and correlations should not be \
             interpreted, though the coefficients are still valid."
        );
        (Severity::Warning, message)
    } else if grouping.n_levels < ENOUGH_GROUPS {
        let message = format!(
            "{seen}. With {} groups that often happens when the true variance is not zero, and then tests of what \
             differs between groups are too confident. The variance's interval says how large it could be.",
            grouping.n_levels
        );
        (Severity::Warning, message)
    } else {
        let message = format!(
            "{seen}: they differ no more than chance would make them. The coefficients are those of the model \
             without this term, so it does no harm. The variance's interval says how large it could be."
        );
        (Severity::Note, message)
    }
}

fn few_groups(name: &str, grouping: &Grouping, model: &Model) -> Option<(Severity, String)> {
    if grouping.n_levels >= Nesting::FEWEST_GROUPS {
        return None;
    }
    let mut message = format!(
        "`{name}` has only {} groups. That is too few to estimate a variance well, so its estimate and the tests of \
         what differs between these groups are unreliable.",
        grouping.n_levels
    );
    let crosses = |(other, its): &(&String, &Grouping)| {
        *other != name
            && !grouping.nested_in.contains(other)
            && !its.nested_in.iter().any(|outer| outer == name)
    };
    if let Some((other, _)) = model.random.iter().find(crosses) {
        message +=
            &format!(" Its labels recur under `{other}`, so the two were fitted as crossed.");
    }
    Some((Severity::Warning, message))
}
