//! `glmm-peer DATA FORMULA FAMILY METHOD`: the work of `tierfit fit`, done by the glmm crate. Prints the log-likelihood.

use glmm::formula::{Column, Table};
use glmm::{BinomialLink, Family, FitOptions, PoissonLink};

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|name| !name.is_empty())
}

fn read(path: &str, formula: &str) -> Result<Table, csv::Error> {
    let groups: Vec<_> = formula
        .split('|')
        .skip(1)
        .filter_map(|rest| names(rest).next())
        .collect();
    let response = names(formula).next();
    let mut reader = csv::Reader::from_path(path)?;
    let header = reader.headers()?.clone();
    let mut used: Vec<_> = header
        .iter()
        .enumerate()
        .filter(|(_, name)| names(formula).any(|wanted| wanted == *name))
        .map(|(at, name)| (at, name, Vec::new(), Vec::new()))
        .collect();
    let (mut row, mut n) = (csv::StringRecord::new(), 0);
    while reader.read_record(&mut row)? {
        n += 1;
        for (at, name, numbers, labels) in &mut used {
            match (&row[*at], row[*at].parse::<f64>()) {
                (answer @ ("Y" | "N"), _) if response == Some(*name) => {
                    numbers.push(f64::from(answer == "Y"))
                }
                (_, Ok(number)) if !groups.contains(name) => numbers.push(number),
                (label, _) => labels.push(label.to_owned()),
            }
        }
    }
    let columns = used.into_iter().map(|(_, name, numbers, labels)| {
        let column = if labels.is_empty() {
            Column::Numeric(numbers)
        } else {
            Column::factor_from_labels(&labels)
        };
        (name.to_owned(), column)
    });
    Ok(Table {
        columns: columns.collect(),
        n,
    })
}

fn main() {
    let [_, data, formula, family, method] = &std::env::args().collect::<Vec<_>>()[..] else {
        panic!("usage: glmm-peer DATA FORMULA FAMILY METHOD")
    };
    let mut options = FitOptions::default();
    options.condvar = false;
    options.nagq = if method == "agq" { 9 } else { 1 };
    let family = match family.as_str() {
        "binomial" => Family::Binomial {
            link: BinomialLink::Logit,
        },
        "poisson" => Family::Poisson {
            link: PoissonLink::Log,
        },
        _ => {
            options.reml = Some(method == "reml");
            options.satterthwaite = true;
            Family::Gaussian
        }
    };
    let table = read(data, formula).expect("a readable CSV file");
    let model = glmm::formula::fit(formula, &table, family, &options).expect("a fit");
    println!("{{\"log_lik\": {}}}", model.fit().loglik());
}
