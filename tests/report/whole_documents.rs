//! The report and its supplement, written whole for Word, LaTeX and Typst.

use std::fs::{self, File};

use crate::Project;
use crate::programs::{assert_prints, run};

const SPEC: &str = r#"title: "Sleep & *speed*: 100% #1"
data: DATA/sleepstudy.csv
models:
  m: {formula: Reaction ~ Days + (Days | Subject), variance_intervals: wald}
labels: {Days: '\input{x} #panic() $_$ // <b>'}
report: {prose: prose.md, formats: [docx, latex, typst], preset: apa, paper: letter}
"#;

const PROSE: &str = r#"## Our *own* words

See {{ ref(table="models") }}(again), {{ ref(table="m-fit") }}, **bold**.x, ~~gone~~, CO<sub>2</sub>, `a_b`
and [a page](https://example.org/a_b?c=1&d=%20#e).[^why]

[^why]: A footnote with $\hat\beta_{1}$.

3. Third, with $\sqrt{x^2} + \frac{1}{n} \sum_{i=1}^n \bar{y}_i \le \left[ a, b \right]$.
   - Inner
4. Fourth

> Quoted: $\input{secret}$ and $\text{^^5cinput}$ <script>

$$\log \mu = \begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix} % a comment$$

| Left | Right |
|---|--:|
| [x] | 1.5 |

```
\end{verbatim} ``` #x
```

= not a heading

{{ table(name="models") }}

{{ equations(model="m", form="levels") }}
"#;

const IN_THE_REPORT: &[&str] = &[
    "Sleep & *speed*: 100% #1",
    "See Table 1(again), Table S",
    "A footnote with",
    "3. Third",
    r"\input{secret}",
    r"\end{verbatim}",
    "= not a heading",
    r"\input{x} #panic() $",
    "10.47",
    "Figure 1",
];
const IN_THE_SUPPLEMENT: &[&str] = &["Table S1", "Figure S1", "Level 2"];

fn manuscript() -> Project {
    Project::build(&[("spec.yaml", SPEC), ("prose.md", PROSE)])
}

fn word_part(project: &Project, file: &str, part: &str) -> String {
    let mut archive = zip::ZipArchive::new(File::open(project.path(file)).unwrap()).unwrap();
    std::io::read_to_string(archive.by_name(part).unwrap()).unwrap()
}

#[test]
fn each_format_has_the_whole_document_in_its_own_terms() {
    let project = manuscript();
    project.shows(
        "report.tex",
        &[
            r"\documentclass[letterpaper]",
            r"\section*{Our \emph{own} words}",
            r"Table~\ref{tab:models}",
            r"\footnote{A footnote with \(\hat\beta_{1}\).}",
            r"\texttt{\textbackslash{}input\{secret\}}",
            r"\beta_{1j} &= \gamma_{10} + u_{1j}",
        ],
    );
    let latex = project.read("report.tex") + &project.read("supplement.tex");
    assert!(!latex.contains(r"\input") && !latex.contains("^^"));
    for figure in latex.split(r"\includegraphics{").skip(1) {
        assert!(project.path(figure.split('}').next().unwrap()).exists());
    }
    project.shows(
        "report.typ",
        &[
            "us-letter",
            "= Our #emph[own]; words",
            "#ref(label(\"tab-models\"));(again)",
            "\\= not a heading",
            "frac(1, n)",
        ],
    );

    let word = word_part(&project, "report.docx", "word/document.xml");
    let styles = word_part(&project, "report.docx", "word/styles.xml");
    for paragraph in word.split("<w:p>").skip(1) {
        let style = paragraph.strip_prefix("<w:pPr><w:pStyle w:val=").unwrap();
        let style = style.split('/').next().unwrap();
        assert!(styles.contains(&format!("w:styleId={style}")), "{style}");
    }
    for piece in [
        "<m:f>",
        "<m:sSub>",
        "<w:drawing>",
        "SEQ Table",
        "REF _Ref1 ",
        "w:name=\"_Ref1\"",
        "&lt;script&gt;",
    ] {
        assert!(word.contains(piece), "{piece}");
    }
    assert!(word_part(&project, "report.docx", "word/footnotes.xml").contains("A footnote with"));
    assert!(word_part(&project, "supplement.docx", "word/document.xml").contains("Table S"));
}

#[test]
#[ignore = "needs pdfLaTeX and pdftotext"]
fn latex_compiles_both_documents() {
    let project = manuscript();
    let folder = project.path("");
    for (stem, words) in [("report", IN_THE_REPORT), ("supplement", IN_THE_SUPPLEMENT)] {
        // The second run fills in the references.
        for _ in 0..2 {
            run(
                "pdflatex",
                &["-interaction=nonstopmode", "-halt-on-error", stem],
                &folder,
            );
        }
        assert_prints(&format!("{stem}.pdf"), &folder, words);
        let log = fs::read(project.path(&format!("{stem}.log"))).unwrap();
        assert!(!String::from_utf8_lossy(&log).contains("undefined references"));
    }
}

#[test]
#[ignore = "needs Typst and pdftotext"]
fn typst_compiles_both_documents() {
    let (project, hostile) = (manuscript(), Project::hostile());
    for (project, stem, words) in [
        (&project, "report", IN_THE_REPORT),
        (&project, "supplement", IN_THE_SUPPLEMENT),
        (&hostile, "report", &[r"\end{table} #panic() @ref $x$"]),
        (&hostile, "supplement", &["<b>x|$</b>"]),
    ] {
        run(
            "typst",
            &["compile", &format!("{stem}.typ")],
            &project.path(""),
        );
        assert_prints(&format!("{stem}.pdf"), &project.path(""), words);
    }
}

#[test]
#[ignore = "needs openxml-audit"]
fn ooxml_schema_holds_for_both_documents() {
    let project = manuscript();
    for file in ["report.docx", "supplement.docx"] {
        run("openxml-audit", &[file], &project.path(""));
    }
}
