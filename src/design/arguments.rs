//! Matches the arguments of a call to its parameters.

use crate::formula::{Argument, Expr};
use crate::{Error, Result};

/// Matches arguments to parameters as R does: by name, and then the rest in order.
/// The first `R` parameters are required, and the other `O` are optional.
pub(super) fn matched<'a, const R: usize, const O: usize>(
    function: &str,
    arguments: &'a [Argument],
    required: [&str; R],
    optional: [&str; O],
) -> Result<([&'a Expr; R], [Option<&'a Expr>; O])> {
    let names: Vec<&str> = required.into_iter().chain(optional).collect();
    let usage = || format!("write `{function}({})`", names.join(", "));
    let mut values: Vec<Option<&Expr>> = vec![None; names.len()];
    let (named, unnamed): (Vec<_>, Vec<_>) = arguments.iter().partition(|x| x.name.is_some());
    for argument in named.into_iter().chain(unnamed) {
        let fits = |&at: &usize| {
            values[at].is_none() && argument.name.as_ref().is_none_or(|name| name == names[at])
        };
        let Some(at) = (0..names.len()).find(fits) else {
            let error = Error::new(format!("`{function}()` has no use for `{argument}`"));
            return Err(error.help(usage()).spanning(argument.value.span.clone()));
        };
        values[at] = Some(&argument.value);
    }
    let given: Vec<&Expr> = values[..R].iter().map_while(|value| *value).collect();
    let given = given.try_into().map_err(|given: Vec<_>| {
        Error::new(format!("`{function}()` needs `{}`", names[given.len()])).help(usage())
    })?;
    Ok((given, std::array::from_fn(|at| values[R + at])))
}
