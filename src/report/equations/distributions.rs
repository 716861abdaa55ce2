//! The sampling model, the link, and the distributions of the residuals and the group effects.

use indexmap::IndexSet;

use super::structure::{Structure, effect_letter};
use super::{name, sum};
use crate::report::Context;
use crate::report::labels::smoothed;
use crate::results::{Model, Variable};
use crate::spec::{FamilyName, Link};

/// A larger covariance matrix is named and not written out.
const MOST_WRITTEN_OUT: usize = 4;

/// What surrounds the coefficients in the level-1 and the combined equations.
pub(super) struct Predictor {
    left: String,
    before: Vec<String>,
    after: Vec<String>,
}

impl Predictor {
    pub(super) fn lines(&self, terms: Vec<String>) -> Vec<String> {
        sum(
            &self.left,
            &[&self.before[..], &terms, &self.after].concat(),
        )
    }
}

/// The lines that lead up to the linear predictor, and the predictor's own sides.
pub(super) fn level_one(
    context: &Context,
    model: &Model,
    structure: &Structure,
) -> (Vec<String>, Predictor) {
    let i = structure.subscript(0);
    let outcome = &model.outcome;
    let of_row = |label: &str| format!("{}_{{{i}}}", name(label));
    let column = |column: &String| of_row(&context.variable(column));
    let y = of_row(&context.outcome(model));
    let link = |of: &str| match model.link {
        Some(Link::Logit) => format!("\\mathrm{{logit}}({of})"),
        Some(Link::Probit) => format!("\\Phi^{{-1}}({of})"),
        Some(Link::Cloglog) => format!("\\log(-\\log(1 - {of}))"),
        Some(Link::Log) => format!("\\log({of})"),
        Some(Link::Identity) | None => of.into(),
    };
    let follows =
        |family: &str, parameters: String| format!("{y} &\\sim \\mathrm{{{family}}}({parameters})");
    let (mean, p) = (format!("\\mu_{{{i}}}"), format!("p_{{{i}}}"));

    let mut predictor = Predictor {
        left: link(&mean),
        before: Vec::new(),
        after: Vec::new(),
    };
    let smooths = model.smooths.values().map(|smooth| {
        let Variable { name, columns, .. } = &smooth.variable;
        context.expression(smoothed(name).unwrap_or(name), columns)
    });
    let smooths = smooths.collect::<IndexSet<_>>().into_iter().zip(1..);
    predictor
        .after
        .extend(smooths.map(|(x, n)| format!("f_{{{n}}}({})", of_row(&x))));
    predictor
        .after
        .extend(outcome.offsets.iter().map(|offset| of_row(offset)));
    predictor.after.extend(
        outcome
            .exposure
            .iter()
            .map(|exposure| format!("\\log({})", column(exposure))),
    );
    let mut lines = Vec::new();
    match model.family {
        FamilyName::Gaussian if has_residual(model) => {
            predictor.left = y.clone();
            predictor.after.push(format!("\\varepsilon_{{{i}}}"));
        }
        FamilyName::Gaussian => lines.push(follows("N", format!("{mean}, \\sigma^2"))),
        FamilyName::Binomial => {
            predictor.left = link(&p);
            lines.push(match (&outcome.event, &outcome.trials) {
                (Some(event), _) => format!(
                    "\\Pr({y} = {}) &= {p}",
                    name(&context.category(model, event))
                ),
                (_, Some(trials)) => follows("Binomial", format!("{}, {p}", column(trials))),
                _ => match outcome
                    .columns
                    .first()
                    .filter(|_| outcome.n_trials.is_some())
                {
                    Some(events) => format!(
                        "{} &\\sim \\mathrm{{Binomial}}(n_{{{i}}}, {p})",
                        column(events)
                    ),
                    None => follows("Bernoulli", p.clone()),
                },
            });
        }
        FamilyName::Poisson => lines.push(follows("Poisson", mean.clone())),
        FamilyName::NegativeBinomial => lines.push(follows("NegBin", format!("{mean}, \\theta"))),
        FamilyName::Gamma => lines.push(follows(
            "Gamma",
            format!("\\text{{mean }} {mean}, \\text{{shape }} \\nu"),
        )),
        FamilyName::Ordinal => {
            predictor.left = format!("\\eta_{{{i}}}");
            lines.push(format!("\\Pr({y} \\le m) &= p_{{m{i}}}"));
            lines.push(format!(
                "{} &= \\theta_m - \\eta_{{{i}}}",
                link(&format!("p_{{m{i}}}"))
            ));
        }
        FamilyName::Multinomial => {
            predictor.left = format!("\\eta_{{m{i}}}");
            let reference = outcome
                .reference
                .as_ref()
                .map(|level| name(&context.category(model, level)));
            let reference = reference.unwrap_or_default();
            lines.push(format!(
                "\\log\\frac{{\\Pr({y} = m)}}{{\\Pr({y} = {reference})}} &= \\eta_{{m{i}}}"
            ));
            lines.push("&\\quad \\text{with other coefficients and effects for each } m".into());
        }
        FamilyName::Hazard => {
            predictor.left = link(&format!("h_{{t{i}}}"));
            predictor.before.push("\\alpha_t".into());
            lines.push(format!(
                "h_{{t{i}}} &= \\Pr(T_{{{i}}} = t \\mid T_{{{i}}} \\ge t)"
            ));
        }
    }
    if !model.zero_inflation.is_empty() {
        lines[0] += &format!(" \\text{{, or 0 with probability }} \\omega_{{{i}}}");
        let terms = model.zero_inflation.values().enumerate();
        let terms = terms.map(|(n, c)| format!("\\zeta_{{{n}}}{}", structure.product(&c.meaning)));
        lines.extend(sum(
            &format!("\\mathrm{{logit}}(\\omega_{{{i}}})"),
            &terms.collect::<Vec<_>>(),
        ));
    }
    if model.dispersion.is_some() {
        lines.push("&\\quad \\text{with its variance multiplied by } \\phi".into());
    }
    (lines, predictor)
}

/// The distribution of a linear model's residual.
pub(super) fn residual(context: &Context, model: &Model, structure: &Structure) -> Option<String> {
    let i = structure.subscript(0);
    let weight = model.outcome.precision_weights.as_ref();
    let weight = weight.map_or(String::new(), |column| {
        format!(" / {}_{{{i}}}", name(&context.variable(column)))
    });
    has_residual(model)
        .then(|| format!("\\varepsilon_{{{i}}} &\\sim \\mathrm{{N}}(0, \\sigma^2{weight})"))
}

/// The distribution of the effects of each grouping on a tier.
pub(super) fn group_effects(model: &Model, structure: &Structure, tier: usize) -> Vec<String> {
    let groupings = structure.groupings.iter().enumerate();
    let lines = groupings.filter(|(number, _)| structure.tier_of(*number) == tier).map(|(number, name)| {
        let own = structure.effects.iter().filter(|((grouping, _), _)| grouping == name);
        let (keys, symbols): (Vec<&str>, Vec<&str>) = own.map(|((_, key), symbol)| (*key, symbol.as_str())).unzip();
        let letter = effect_letter(number);
        let mark = if structure.groupings.len() > 1 { letter } else { "" };
        if keys.len() > MOST_WRITTEN_OUT || model.family == FamilyName::Multinomial {
            return format!("\\mathbf{{{letter}}} &\\sim \\mathrm{{N}}(\\mathbf{{0}}, \\mathbf{{T}}_{{{letter}}})");
        }
        let entry = |row: usize, column: usize| {
            let is_of_pair = |pair: &[String; 2]| [row, column].iter().all(|&at| pair.iter().any(|key| key == keys[at]));
            match row == column || model.random[*name].cor.values().any(|cor| is_of_pair(&cor.between)) {
                true => format!("\\tau_{{{mark}{}{}}}", row.min(column), row.max(column)),
                false => "0".into(),
            }
        };
        if let [symbol] = symbols[..] {
            return format!("{symbol} &\\sim \\mathrm{{N}}(0, {})", entry(0, 0));
        }
        let matrix = |rows: Vec<String>| format!("\\begin{{pmatrix}} {} \\end{{pmatrix}}", rows.join(" \\\\ "));
        let row = |row| (0..keys.len()).map(|column| entry(row, column)).collect::<Vec<_>>().join(" & ");
        format!(
            "{} &\\sim \\mathrm{{N}}\\left(\\mathbf{{0}}, {}\\right)",
            matrix(symbols.iter().map(|&symbol| symbol.into()).collect()),
            matrix((0..keys.len()).map(row).collect())
        )
    });
    lines.collect()
}

fn has_residual(model: &Model) -> bool {
    model.family == FamilyName::Gaussian && matches!(model.link, None | Some(Link::Identity))
}
