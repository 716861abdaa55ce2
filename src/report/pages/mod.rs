//! Renders a page through Tera to Markdown, and through pulldown-cmark to one HTML file.

mod exhibits;
mod functions;
mod html;
mod index;
mod limits;
mod strict;
mod templates;

use std::sync::Arc;

use serde_json::json;

pub(super) use exhibits::{Exhibits, Sections};
use functions::{Page, Pass};
pub use index::{Analysis, index};
pub use templates::Templates;

use super::{Context, Files, diagnostics, escape, methods, numbers};
use crate::Result;
use crate::results::Severity;

/// `report.md` and `report.html`.
pub(super) fn report(
    context: &Context,
    templates: &Templates,
    exhibits: Exhibits,
    sections: &Sections,
) -> Result<Files> {
    let results = context.results;
    let title = results.title.as_deref().unwrap_or("Report");
    let mut findings: Vec<_> = results.findings.iter().collect();
    findings.sort_by_key(|finding| {
        (
            finding.severity != Severity::Warning,
            finding.accepted.is_some(),
        )
    });
    let findings = findings.iter().map(|finding| {
        json!({
            "severity": finding.severity,
            "code": finding.code.name(),
            "subject": context.model(&finding.subject),
            "message": finding.message,
            "accepted": finding.accepted.clone().unwrap_or_default(),
        })
    });

    let mut names = tera::Context::new();
    names.insert("title", title);
    names.insert("has_prose", &templates.replaces(templates::PROSE));
    names.insert("appendix", &context.options.appendix);
    names.insert("sections", sections);
    names.insert("findings", &findings.collect::<Vec<_>>());
    names.insert("verdicts", &diagnostics::verdicts(context));
    names.insert("methods", &methods::paragraph(context));
    names.insert("provenance", &results.provenance);
    if !templates.are_built_in() {
        names.insert("results", &numbers::unrounded(results));
        for (name, value) in numbers::as_text(context) {
            names.insert(name, &value);
        }
    }
    render(templates, "report", title, &names, Page::new(exhibits))
}

/// The Markdown and the HTML of the template `STEM.md`.
fn render(
    templates: &Templates,
    stem: &str,
    title: &str,
    names: &tera::Context,
    page: Page,
) -> Result<Files> {
    let page = Arc::new(page);
    let mut tera = templates.engine(|tera| functions::register(tera, &page))?;
    let name = format!("{stem}.md");
    let render = |pass| {
        page.begin(pass);
        templates.render(&tera, &name, names)
    };
    render(Pass::Numbering)?;
    let markdown = tidied(&render(Pass::Markdown)?);
    let (body, contents) = html::body(&render(Pass::Html)?, &page.take_fragments());

    let mut names = tera::Context::new();
    names.insert("title", title);
    names.insert("contents", &contents);
    names.insert_value("body", tera::Value::safe_string(&body));
    tera.set_escape_fn(|text, out| out.write_all(escape::html(text).as_bytes()));
    let html = templates.render(&tera, "page.html", &names)?;
    Ok(vec![
        (name, markdown.into_bytes()),
        (format!("{stem}.html"), html.into_bytes()),
    ])
}

/// Without the runs of blank lines that a template's tags leave, except inside fenced code.
fn tidied(markdown: &str) -> String {
    let (mut out, mut in_code) = (String::with_capacity(markdown.len()), false);
    for line in markdown.trim().lines() {
        in_code ^=
            line.starts_with("~~~") || line.starts_with("```") && line.matches("```").count() == 1;
        if in_code || !(line.is_empty() && out.ends_with("\n\n")) {
            out.extend([line, "\n"]);
        }
    }
    out
}
