//! Equations where they are read: on GitHub, and in a LaTeX document.

use std::fs;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use crate::Project;
use crate::programs::{assert_prints, paper, run};

/// Prints the text of each equation in a file, or fails. MathJax reads `\text` in one way with its
/// `textmacros` package and in another without, so both are tried.
const RENDERER: &str = "
const from = (module) => require(`mathjax-full/js/${module}.js`);
from('handlers/html').RegisterHTMLHandler(from('adaptors/liteAdaptor').liteAdaptor());
from('input/tex/AllPackages');
const visitor = new (from('core/MmlTree/SerializedMmlVisitor').SerializedMmlVisitor)();
for (const more of [[], ['textmacros']]) {
  const packages = ['base', 'ams', 'boldsymbol', ...more];
  const tex = new (from('input/tex').TeX)({packages, formatError: (_, error) => { throw error; }});
  const page = from('mathjax').mathjax.document('', {InputJax: tex});
  const end = from('core/MathItem').STATE.CONVERT;
  const mathml = require('./math.json').map(source => visitor.visitTree(page.convert(source, {end})));
  console.log(mathml.join('').replace(/<[^>]*>|\\s/g, '')
    .replace(/&#x(\\w+);/g, (_, code) => String.fromCodePoint(parseInt(code, 16))).replace(/\\s/g, ''));
}";

/// A model of each kind whose equations differ, with labels as researchers write them.
fn families() -> Project {
    Project::of(
        r#"data:
  path: DATA/salamanders.csv
  steps:
    - derive: {any_seen: count > 0, band: "pmin(count, 2)", water_temp: Wtemp}
models:
  normal: {formula: count ~ I(water_temp^2) + cover + (cover | site), variance_intervals: wald}
  binary: {formula: any_seen ~ DOP + (1 | site), family: binomial, variance_intervals: wald}
  zeros: {formula: count ~ DOY, family: negative_binomial, zero_inflation: ~ mined}
  ordered: {formula: band ~ spp + s(cover), family: ordinal}
  nominal: {formula: band ~ sample, family: multinomial}
labels:
  count: "Größe Δα of CO₂"
  cover: "Cafe\u0301 x\u0304 β\u0302 ≥ 5 µg"
  DOP: "Częstość «Þór» \"ș\" Βάρος"
  DOY: "phantom_limb #1 & 5% ~ {$} <b> \\"
  sample: "a\u202eb\u2009c"
report: {formats: [latex]}
"#,
    )
}

/// The `math` blocks of a page, which must have no other mathematics.
fn math_blocks(project: &Project) -> Vec<String> {
    let markdown = project.read("supplement.md");
    let mut events = Parser::new_ext(&markdown, Options::all());
    let mut blocks = Vec::new();
    while let Some(event) = events.next() {
        assert!(!matches!(event, Event::DisplayMath(_)), "{event:?}");
        if event == Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced("math".into())))
            && let Some(Event::Text(text)) = events.next()
        {
            blocks.push(text.into_string());
        }
    }
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn markdown_has_no_equation_that_github_refuses() {
    for block in [families(), Project::hostile()]
        .iter()
        .flat_map(math_blocks)
    {
        for refused in ["operatorname", "phantom", "\\textascii", "\\textless", "<"] {
            assert!(!block.contains(refused), "{block}");
        }
    }
}

#[test]
#[ignore = "needs Node.js, and mathjax-full on NODE_PATH"]
fn mathjax_renders_every_label_as_written() {
    let labels: [&[&str]; 3] = [
        &[
            "GrößeΔαofCO₂",
            "water_temp^2",
            r"phantom_limb#1&amp;5%∼{$}&lt;b&gt;",
        ],
        &["&lt;b&gt;x|$&lt;/b&gt;", "a|b", "input{x}中文"],
        &["PupilSES"],
    ];
    for (project, labels) in [families(), Project::hostile(), paper()].iter().zip(labels) {
        let blocks = serde_json::to_string(&math_blocks(project)).unwrap();
        fs::write(project.path("math.json"), blocks).unwrap();
        let shown = run("node", &["--eval", RENDERER], &project.path(""));
        assert_eq!(shown.lines().count(), 2);
        for line in shown.lines() {
            for label in labels {
                assert!(line.contains(label), "{label} is not in {line}");
            }
        }
    }
}

#[test]
#[ignore = "needs pdfLaTeX and pdftotext"]
fn latex_needs_only_the_packages_that_a_file_names() {
    let project = families();
    let files = fs::read_dir(project.path("equations")).unwrap();
    let inputs: String = files
        .map(|file| format!("\\input{{{}}}\n", file.unwrap().file_name().display()))
        .collect();
    let document = format!(
        "\\documentclass{{article}}\\usepackage{{amsmath}}\\begin{{document}}{inputs}\\end{{document}}"
    );
    fs::write(project.path("equations/all.tex"), document).unwrap();
    for folder in ["equations", "tables"] {
        let options = ["-interaction=nonstopmode", "-halt-on-error", "all.tex"];
        run("pdflatex", &options, &project.path(folder));
    }
    assert_prints("all.pdf", &project.path("equations"), &["α of CO2", "≥ 5"]);
}
