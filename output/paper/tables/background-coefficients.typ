#figure(kind: table, caption: figure.caption(position: top, "Coefficients: Background"), {
  set text(size: 0.9em, number-width: "tabular")
  set par(justify: false)
  let point(before, after, head, tail) = context {
    let digit = measure[0].width
    box(box(width: before * digit, align(right, box(width: measure(head).width, head)))
      + box(width: after * digit, align(left, box(width: measure(tail).width, tail))))
  }
  let body = table(
    columns: 7, stroke: none, column-gutter: 0.4em, inset: 0.35em,
    align: (left, center, center, center, center, center, center, ),
    table.header(
      table.hline(stroke: 0.8pt),
      "Term", "Estimate", "SE", "95% CI", "t", "df", "p",
      table.hline(stroke: 0.5pt),
    ),
    "Intercept", point(2, 6, "12", ".68***"), point(1, 3, "0", ".15"), point(6, 8, "[12.39", ", 12.98]"), point(2, 3, "84", ".97"), point(3, 2, "153", ".7"), point(2, 4, "<", ".001"),
    "Pupil SES", point(2, 6, "2", ".19***"), point(1, 3, "0", ".13"), point(6, 8, "[1.94", ", 2.44]"), point(2, 3, "17", ".12"), point(3, 2, "155", ".4"), point(2, 4, "<", ".001"),
    "School SES", point(2, 6, "5", ".90***"), point(1, 3, "0", ".36"), point(6, 8, "[5.19", ", 6.61]"), point(2, 3, "16", ".38"), point(3, 2, "152", ".9"), point(2, 4, "<", ".001"),
    table.hline(stroke: 0.8pt),
  )
  let note = emph("Note. ") + "Linear mixed model, fitted by restricted maximum likelihood (REML). 7,185 observations in 160 groups (School). Tests and intervals use t with Satterthwaite degrees of freedom. * p < .05, ** p < .01, *** p < .001."
  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
}) #label("tab-background-coefficients")
