//! Fits and checks a changed model, and judges what the change did.

use std::sync::Arc;

use super::offer::Evidence;
use super::{Adviser, Checked};
use crate::diagnose::diagnose;
use crate::inference::{Fitted, quick_summary};
use crate::results::{Code, Finding, Model, Severity};
use crate::spec::{self, CheckName};

/// A remedy that brings one of these has broken the model.
const BREAKAGES: [Code; 3] = [Code::NotConverged, Code::Separation, Code::AliasedTerm];
/// A departure that is still beyond chance must shrink to this share of its size. A change that
/// only nudges it under its threshold has mended nothing.
const MOST_LEFT: f64 = 0.6;

/// A changed model after its fit and its checks.
pub(super) struct Trial {
    fitted: Fitted,
    model: Model,
    findings: Vec<Finding>,
}

impl Trial {
    /// None if the model cannot be fitted or checked.
    pub(super) fn run(adviser: &Adviser<'_>, mut changed: spec::Model) -> Option<Self> {
        let is_posterior = changed.method.is_posterior();
        // Sampling takes too long, and the checks see only a posterior's means.
        if is_posterior {
            changed.method = Default::default();
        }
        let (design, request) = (adviser.plan)(&changed).ok()?;
        let fitted = Fitted {
            spec: changed,
            design,
            fit: Arc::new(adviser.executor.run(&request).ok()?),
            request,
            ..adviser.original.fitted.clone()
        };
        let summary = quick_summary(&fitted, adviser.options.confidence).ok()?;
        let (mut model, mut findings) = (summary.model, summary.findings);
        // Priors keep a posterior off the boundary and finite.
        findings.retain(|each| {
            !is_posterior || !matches!(each.code, Code::SingularFit | Code::Separation)
        });
        let (keys, options) = (&adviser.keys, adviser.options);
        let found = diagnose(
            &fitted,
            &mut model,
            &findings,
            keys,
            options,
            adviser.executor,
        );
        findings.extend(found);
        let is_checked = (model.diagnostics.as_ref()).is_some_and(|all| all.obstacle.is_none());
        is_checked.then_some(Self {
            fitted,
            model,
            findings,
        })
    }

    pub(super) fn checked(&self) -> Checked<'_> {
        Checked {
            fitted: &self.fitted,
            model: &self.model,
            findings: &self.findings,
        }
    }
}

/// The warnings of a changed model, unless the change has broken it.
pub(super) fn evidence(original: &Checked<'_>, trial: &Checked<'_>) -> Option<Evidence> {
    let warnings = trial
        .findings
        .iter()
        .filter(|each| each.severity == Severity::Warning);
    let (kept, mut new): (Vec<Code>, Vec<Code>) = warnings
        .map(|each| each.code)
        .partition(|&code| original.has(code, Severity::Warning));
    new.dedup();
    let is_broken = new.iter().any(|code| BREAKAGES.contains(code));
    (!is_broken).then_some(Evidence::Refitted {
        n_kept: kept.len(),
        new,
    })
}

/// Whether a finding has gone. A note of the same kind about another grouping may stay.
pub(super) fn clears(original: &Checked<'_>, trial: &Checked<'_>, finding: &Finding) -> bool {
    let remains = |each: &Finding| {
        each.code == finding.code
            && (each.severity == finding.severity || !original.has(each.code, each.severity))
    };
    let name = match finding.code {
        Code::Curvature => Some(CheckName::Curvature),
        Code::UnequalVariance => Some(CheckName::EqualVariance),
        Code::ExcessZeros => Some(CheckName::Zeros),
        Code::Miscalibration => Some(CheckName::Calibration),
        _ => None,
    };
    let checks = name.and_then(|name| original.check(name).zip(trial.check(name)));
    let is_nudged = checks.is_some_and(|(before, after)| {
        // Another predictor's slight curve is no part of the one that was mended.
        let is_same = finding.code != Code::Curvature || after.about == before.about;
        is_same && after.is_clear && after.size > MOST_LEFT * before.size
    });
    !is_nudged && !trial.findings.iter().any(remains)
}
