//! Seeded specs, on data that is degenerate in some way.

use std::fmt::Write;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use tierfit::internals::numeric::Seed;

/// How the outcome depends on the other columns.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Noisy,
    Constant,
    /// A function of `x` with no error: a line, or a step where the outcome has categories.
    OfX,
    /// The same in all the rows of a group of `g`.
    OfGroup,
    /// The same in all the rows of a level of `f`.
    OfLevel,
    /// At its lowest in all the rows of the level `b` of `f`.
    FloorInOneLevel,
    /// At its lowest in all the rows but one.
    OneEvent,
}

/// A spec whose first model is `m`, and its data.
#[derive(Debug)]
pub(crate) struct Case {
    pub(crate) spec: String,
    pub(crate) data: String,
    pub(crate) family: &'static str,
    pub(crate) outcome: Outcome,
    /// The fixed terms of `m`, and its other keys.
    pub(crate) fixed: &'static str,
    pub(crate) keys: Vec<String>,
    /// Whether it has a generalized model with several effects a row, and no limit on its nodes.
    pub(crate) is_costly: bool,
}

fn pick<T: Copy>(rng: &mut ChaCha8Rng, choices: &[T]) -> T {
    *choices.choose(rng).unwrap()
}

pub(crate) fn case(number: u64) -> Case {
    use Outcome::*;
    let rng = &mut Seed::new(number).rng();
    #[rustfmt::skip]
    let family = pick(rng, &[
        "gaussian", "gaussian", "binomial", "binomial", "poisson", "negative_binomial", "gamma", "ordinal",
        "multinomial", "hazard",
    ]);
    #[rustfmt::skip]
    let outcome = pick(rng, &[Noisy, Noisy, Constant, OfX, OfX, OfGroup, OfLevel, FloorInOneLevel, OneEvent]);
    #[rustfmt::skip]
    let fixed = pick(rng, &[
        "1", "x", "x", "x + w", "x + f", "x * f", "f", "0 + f", "f * h", "x + twice", "x + same", "poly(x, 2)", "s(x)",
    ]);
    #[rustfmt::skip]
    let random = pick(rng, &[
        "", "", "", " + (1 | g)", " + (1 | g)", " + (1 | g)", " + (x | g)", " + (x || g)", " + (1 | g) + (1 | h)",
        " + (1 | g / h)",
    ]);
    let keys = keys(rng, family, !random.is_empty());
    let response = match family {
        "hazard" => "Surv(t, y)",
        _ => "y",
    };
    let mut spec = "data: d.csv\nmodels:\n".to_owned();
    for (id, fixed) in [("m", fixed), ("empty", "1")] {
        writeln!(spec, "  {id}:\n    formula: {response} ~ {fixed}{random}").unwrap();
        writeln!(spec, "    family: {family}").unwrap();
        for key in &keys {
            writeln!(spec, "    {key}").unwrap();
        }
        if rng.random_bool(0.7) {
            break;
        }
    }
    if !keys.contains(&"method: tree".to_owned()) {
        spec += &effects(rng, fixed);
    }
    if rng.random_bool(0.3) {
        spec += &selection(rng, spec.contains("empty:"));
    }
    let has_several = !matches!((random, family), ("", _) | (_, "gaussian"))
        && (random != " + (1 | g)" || family == "multinomial");
    Case {
        is_costly: has_several && !keys.iter().any(|key| key.starts_with("method")),
        data: data(rng, family, outcome),
        spec,
        family,
        outcome,
        fixed,
        keys,
    }
}

/// A method and some options, most of which apply to the model.
fn keys(rng: &mut ChaCha8Rng, family: &str, grouped: bool) -> Vec<String> {
    let sampled = "method: bayes\n    sampler: {chains: 2, warmup: 100, draws: 100}";
    let mut methods = vec![""; 10];
    methods.extend([sampled, "method: tree"]);
    let mut options = vec![
        "standard_errors: robust",
        "standard_errors: robust",
        "variance_intervals: wald",
        "variance_intervals: bootstrap\n    replicates: 20",
    ];
    let mut modelled = vec!["weights: {frequency: n}"];
    match family {
        "gaussian" => {
            methods.extend(["method: ml", "method: reml"]);
            options.extend(["df: kenward_roger"; 2]);
            modelled.push("weights: {precision: n}");
        }
        "binomial" => modelled.extend([
            "link: probit",
            "link: cloglog",
            "trials: n",
            "overdispersion: true",
        ]),
        "poisson" => {
            modelled.extend(["exposure: n", "overdispersion: true", "zero_inflation: ~ 1"])
        }
        "negative_binomial" => modelled.extend(["zero_inflation: ~ 1", "zero_inflation: ~ x"]),
        "ordinal" | "hazard" => modelled.extend(["link: probit", "link: cloglog"]),
        _ => {}
    }
    if grouped && family != "gaussian" {
        methods.extend(["method: laplace"; 3]);
        methods.push("method: agq\n    nodes: 3");
        if matches!(family, "binomial" | "poisson" | "hazard") {
            methods.extend(["method: pql", "method: pql", "method: laplace6"]);
        }
    }
    let method = pick(rng, &methods);
    let is_maximised = method != sampled && method != "method: tree";
    let option = (is_maximised && rng.random_bool(0.6)).then(|| pick(rng, &options));
    let modelled = rng.random_bool(0.4).then(|| pick(rng, &modelled));
    let keys = [method].into_iter().chain(option).chain(modelled);
    keys.filter(|key| !key.is_empty())
        .map(String::from)
        .collect()
}

fn effects(rng: &mut ChaCha8Rng, fixed: &str) -> String {
    let mut choices = Vec::new();
    if fixed.contains('x') {
        choices.extend([
            "slope: x",
            "marginal: [x]",
            "predict: [x]",
            "standardised: true",
            "slope: x, intervals: bootstrap, replicates: 20",
        ]);
    }
    if fixed.contains('f') {
        choices.extend([
            "means: [f], contrasts: pairwise",
            "predict: [f], contrasts: reference",
            "marginal: [f]",
        ]);
    }
    match choices.choose(rng).filter(|_| rng.random_bool(0.6)) {
        Some(effect) => format!("effects:\n  e: {{model: m, {effect}}}\n"),
        None => String::new(),
    }
}

fn selection(rng: &mut ChaCha8Rng, has_two: bool) -> String {
    let choices: &[&str] = match has_two {
        true => &[
            "compare: [empty, m], criterion: lrt",
            "compare: [empty, m], average: true",
            "compare: [empty, m], criterion: kfold, folds: 2",
        ],
        false => &[
            "subsets_of: m",
            "subsets_of: m, criterion: aic, average: true",
        ],
    };
    format!("selection:\n  s: {{{}}}\n", pick(rng, choices))
}

fn data(rng: &mut ChaCha8Rng, family: &str, outcome: Outcome) -> String {
    #[rustfmt::skip]
    let (n_groups, size) = pick(rng, &[
        (1, 12), (12, 1), (2, 2), (3, 1), (2, 6), (3, 4), (6, 2), (6, 5), (6, 5), (10, 4), (10, 4),
    ]);
    let mut text = "y,t,x,twice,same,w,f,h,g,n\n".to_owned();
    for g in 0..n_groups {
        let effect: f64 = rng.sample(StandardNormal);
        for k in 0..size {
            let row: usize = g * size + k;
            let (x, f) = ((row * 7 % 10) as f64, row % 3);
            let noisy = 0.5 * effect + rng.sample::<f64, _>(StandardNormal);
            // Between about −2 and 2.
            let latent = match outcome {
                Outcome::Noisy => noisy,
                Outcome::Constant => {
                    pick(&mut Seed::new((n_groups + size) as u64).rng(), &[-9.0, 1.0])
                }
                Outcome::OfX => (x - 4.5) / 2.0,
                Outcome::OfGroup => (g % 4) as f64 - 1.5,
                Outcome::OfLevel => f as f64 - 1.0,
                Outcome::FloorInOneLevel if f == 1 => -9.0,
                Outcome::FloorInOneLevel => noisy,
                Outcome::OneEvent => {
                    if row == 1 {
                        1.0
                    } else {
                        -9.0
                    }
                }
            };
            let y = match family {
                "gaussian" => 0.3 * latent + 1.0,
                "gamma" => latent.exp(),
                "poisson" | "negative_binomial" => (2.0 * latent + 1.0).exp2().floor(),
                "ordinal" | "multinomial" => f64::from(latent > -0.7) + f64::from(latent > 0.7),
                _ => f64::from(latent > 0.0),
            };
            let t = if y > 0.0 && outcome != Outcome::Noisy {
                1
            } else {
                1 + row % 3
            };
            let (level, half) = (["a", "b", "c"][f], ["p", "q"][row / 2 % 2]);
            let (twice, w, n) = (2.0 * x, g % 3, 1 + row % 2);
            writeln!(text, "{y},{t},{x},{twice},1,{w},{level},{half},g{g},{n}").unwrap();
        }
    }
    text
}
