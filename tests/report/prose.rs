//! Expected numbers are those of R's `lm(mpg ~ wt, mtcars)`.

use crate::Project;

fn with_prose(prose: &str) -> Project {
    let spec = "data: DATA/mtcars.csv
models: {m: {formula: mpg ~ wt}}
report: {prose: paper.md, appendix: false, formats: [latex]}";
    Project::build(&[("spec.yaml", spec), ("paper.md", prose)])
}

#[test]
fn numbers_and_tables_are_placed_by_name() {
    let project = with_prose(
        "\u{feff}Slope {{ models.m.coefficients.wt.text }}; see {{ ref(table='m-fit') }}.\r\n\r\n\
         {{ table(name='models') }} {{ table(name='m-fit', caption='How well') }}\r\n\
         {{ results.models.m.r_squared | percent }}",
    );
    project.shows(
        "report.md",
        &["\nSlope −5.34, 95% CI \\[−6.49, −4.20\\], p\u{a0}&lt;\u{a0}.001; see [Table 2](#table-m-fit).", "**Table 2.** How well", "75.3%"],
    );
    project.shows(
        "report.html",
        &["<a href=\"#table-m-fit\">Table 2</a>", "id=\"table-m-fit\""],
    );
    project.shows(
        "numbers.tex",
        &[r"\tierfitdefine{models.m.coefficients.wt.std_error}{0.56}"],
    );
    assert!(!project.read("report.md").contains("Models in detail"));
}

#[test]
fn an_unknown_name_is_an_error_with_its_line() {
    for (prose, words) in [
        (
            "{{ models.m.coefficients.wt.estimat }}",
            "did you mean `estimate`",
        ),
        ("{{ models.m.coefficients['hp'].estimate }}", "hp"),
        ("{{ models.m.coefficients['hp'] }}", ""),
        ("{{ models.m.icc }}", "icc"),
        ("{{ results.models.m.icc }}", "icc"),
        ("{{ nothing | upper }}", ""),
        (
            "{{ 'a ~ b' }} {% raw %}{{ ~ }}{% endraw %} {{ 'a' ~ nothing }}",
            ":3:51",
        ),
        ("{{ nothing | safe }}", ""),
        ("{{ ['a', nothing] | join }}", ""),
        ("{% for x in nothing %}{% endfor %}", ""),
        ("{{ table(name='modles') }}", "did you mean `models`"),
        (
            "{{ figure(name='coefficients', captoin='x') }}",
            "did you mean `caption`",
        ),
        ("{{ ref(table='modles') }}", "did you mean `models`"),
        ("{{ tabel(name='models') }}", "tabel"),
        ("# Heading {#anchor}", ""),
    ] {
        with_prose(&format!("First\n\n{prose}\n")).is_refused(&["paper.md:3", words]);
    }
}

#[test]
fn prose_cannot_run_a_script_or_make_a_request() {
    let html = with_prose(
        "<script>alert(1)</script>\n\n[a](javascript:alert(1)) [b](https://example.org) ![c](https://example.org/c.png)\n\
         <img src=x onerror=alert(1)> x<sup>2</sup> $\\beta_1$ $\\text{<script>}$ <!-- aside -->",
    )
    .read("report.html");
    for harmful in ["<script", "<img", "javascript:", "aside"] {
        assert!(!html.contains(harmful), "{harmful}");
    }
    for kept in [
        "<a href=\"https://example.org\">b</a>",
        "x<sup>2</sup>",
        "<mi>β</mi>",
    ] {
        assert!(html.contains(kept), "{kept}");
    }
}

#[test]
fn a_project_can_replace_a_template_or_one_block() {
    let spec = "data: DATA/mtcars.csv\nmodels: {m: {formula: mpg ~ wt}}\nreport: {templates: own}";
    let project = Project::build(&[
        ("spec.yaml", spec),
        (
            "own/report.md",
            "{% extends 'builtin/report.md' %}{% block methods %}Ours: {{ models.m.n_obs }}{% endblock %}",
        ),
        ("own/findings.md", "Nothing to declare"),
        (
            "own/page.html",
            "{% extends 'builtin/page.html' %}{% block style %}h1 { color: teal; }{% endblock %}",
        ),
        (
            "own/index.md",
            "{% for analysis in analyses %}Ours has {{ analysis.rows }} rows{% endfor %}",
        ),
    ]);
    project.shows(
        "report.html",
        &[
            "Ours: 32",
            "Nothing to declare",
            "color: teal",
            "Verdicts of the model checks",
        ],
    );
    project.shows("../index.html", &["Ours has 32 rows"]);

    let hash = |project: &Project| {
        project
            .read("results.json")
            .lines()
            .find(|line| line.contains("\"templates\""))
            .map(String::from)
    };
    let plain = Project::of(&spec.replace("templates: own", ""));
    plain.shows("../index.html", &["href=\"spec/report.html\""]);
    assert_ne!(hash(&project), hash(&plain));
}
