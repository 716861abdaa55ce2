//! Makes the models' likelihoods compare: all maximised, by one approximation, of one outcome.

use super::field::{Entrant, Field};
use crate::fit::Request;
use crate::inference::likelihood_basis;
use crate::results::{Comparable, Mismatch, comparable};
use crate::spec::{FamilyName, Method};
use crate::{Error, Result};

/// What to add to each entrant's log-likelihood, where their outcomes are transformed differently.
/// It refuses likelihoods that do not compare.
pub(super) fn jacobians(field: &Field) -> Result<Option<Vec<f64>>> {
    if field.entrants.len() == 1 {
        return Ok(None);
    }
    let bases: Vec<_> = field
        .entrants
        .iter()
        .map(|entrant| likelihood_basis(&entrant.design))
        .collect();
    for (other, basis) in field.entrants.iter().zip(&bases) {
        if let Err(mismatch) = comparable([&bases[0], basis]) {
            return Err(refusal(&field.entrants[0], other, mismatch).about("compare"));
        }
    }
    let differ = comparable(&bases) == Ok(Comparable::WithJacobians);
    Ok(differ.then(|| bases.iter().map(|basis| basis.log_jacobian).collect()))
}

fn refusal(first: &Entrant, second: &Entrant, mismatch: Mismatch) -> Error {
    let pair = |describe: &dyn Fn(&Entrant) -> String| {
        format!(
            "`{}` {} and `{}` {}",
            first.id,
            describe(first),
            second.id,
            describe(second)
        )
    };
    let has_flat_spot = |entrant: &Entrant| {
        let transform = entrant.design.response.transform.as_ref();
        transform.is_some_and(|transform| !transform.log_jacobian(None).is_finite())
    };
    let outcomes = pair(&|entrant| format!("is of `{}`", entrant.design.response.name));
    let (cause, help) = match mismatch {
        Mismatch::Rows => (
            "the models count their rows with different frequencies".into(),
            "give them the same `weights`",
        ),
        Mismatch::Measure => (
            format!(
                "{}, and a density cannot be set against a probability",
                pair(&|entrant| format!("has `family: {}`", entrant.spec.family.name()))
            ),
            "use `criterion: kfold`",
        ),
        Mismatch::Outcome if has_flat_spot(first) || has_flat_spot(second) => (
            format!(
                "{outcomes}, and the transformation has no finite slope at some of the values, as with the root of 0"
            ),
            "use `criterion: kfold`",
        ),
        Mismatch::Outcome => (
            format!("{outcomes}, which are different outcomes"),
            "compare models of one outcome, and write any transformation of it in the formula, as in `log(y) ~ x`",
        ),
    };
    Error::new(format!("these likelihoods do not compare: {cause}")).help(help)
}

/// Each entrant's request for its maximised likelihood, and the method behind them all.
///
/// That is the approximation that the models name, if they agree. Otherwise it is quadrature if
/// that suits all of them, or else Laplace's.
pub(super) fn maximising(field: &Field) -> Result<(Vec<Request>, Method)> {
    let is_approximate = |request: &Request| {
        request.matrices.family.name != FamilyName::Gaussian && !request.matrices.random.is_empty()
    };
    let plain = |entrant: &Entrant| Request {
        overdispersion: false,
        uncertainty: false,
        corrected: false,
        ..entrant.request.clone()
    };
    let requests: Vec<Request> = field.entrants.iter().map(plain).collect();
    let approximate: Vec<&Request> = requests
        .iter()
        .filter(|request| is_approximate(request))
        .collect();
    let (method, nodes) = match approximate.first() {
        None => (Method::Ml, None),
        Some(first)
            if matches!(
                first.method,
                Method::Laplace | Method::Laplace6 | Method::Agq
            ) && approximate
                .iter()
                .all(|other| (other.method, other.nodes) == (first.method, first.nodes)) =>
        {
            (first.method, first.nodes)
        }
        Some(_) => {
            let automatic = |request: &&Request| {
                Request {
                    method: Method::Auto,
                    nodes: None,
                    ..(*request).clone()
                }
                .plan()
            };
            let methods: Vec<(Method, String)> =
                approximate.iter().map(automatic).collect::<Result<_>>()?;
            let all_nest = methods.iter().all(|(method, _)| *method == Method::Agq);
            (
                if all_nest {
                    Method::Agq
                } else {
                    Method::Laplace
                },
                None,
            )
        }
    };
    let settle = |request: Request| match is_approximate(&request) {
        true => Request {
            method,
            nodes,
            ..request
        },
        false => Request {
            method: Method::Ml,
            nodes: None,
            ..request
        },
    };
    Ok((requests.into_iter().map(settle).collect(), method))
}
