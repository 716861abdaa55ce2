title: "<script>alert(1)</script> *a* | {{ 7 * 7 }} \\input{x} 100% 学校"
data: data.csv
models:
  ../../escape:
    formula: y ~ `<b>x|$</b>` * kind + (`<b>x|$</b>` | site)
  "=1+1":
    formula: y ~ kind + (1 | site)
  "<!--tierfit 0-->":
    formula: kind ~ y
    family: multinomial
labels:
  y: "[click](javascript:alert(1)) #y_ ~ \"q\" &amp; ^"
  site: "</svg><img src=x onerror=alert(1)>"
report:
  formats: [csv, latex, typst, docx]
  tables:
    "../con":
      caption: "\\end{table} #panic() @ref $x$"
      models: [../../escape, "=1+1"]
      spans: {"{% if %} & -- ": [../../escape, "=1+1"]}
      notes: ["<i>note</i> % `tick"]
    ALL:
      describe: [y, kind]
      by: kind
