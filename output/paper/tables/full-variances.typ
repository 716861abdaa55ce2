#figure(kind: table, caption: figure.caption(position: top, "Variance components: With sector"), {
  set text(size: 0.9em, number-width: "tabular")
  set par(justify: false)
  let point(before, after, head, tail) = context {
    let digit = measure[0].width
    box(box(width: before * digit, align(right, box(width: measure(head).width, head)))
      + box(width: after * digit, align(left, box(width: measure(tail).width, tail))))
  }
  let body = table(
    columns: 4, stroke: none, column-gutter: 0.4em, inset: 0.35em,
    align: (left, center, center, center, ),
    table.header(
      table.hline(stroke: 0.8pt),
      "Component", "Estimate", "95% CI", "Variance or covariance",
      table.hline(stroke: 0.5pt),
    ),
    table.cell(colspan: 4, inset: (top: 0.7em), emph("School")),
    h(1em) + "SD: Intercept", point(1, 4, "1", ".54"), point(7, 8, "[1.32", ", 1.80]"), point(2, 3, "2", ".38"),
    h(1em) + "SD: Pupil SES", point(1, 4, "0", ".32"), point(7, 8, "[0.00", ", 0.77]"), point(2, 3, "0", ".10"),
    h(1em) + "Correlation: Intercept, Pupil SES", point(1, 4, "0", ".391"), point(7, 8, "[−1.000", ", 1.000]"), point(2, 3, "0", ".19"),
    table.cell(colspan: 4, inset: 0.2em, none),
    "Residual SD", point(1, 4, "6", ".06"), point(7, 8, "[5.96", ", 6.16]"), point(2, 3, "36", ".72"),
    table.hline(stroke: 0.8pt),
  )
  let note = emph("Note. ") + "Intervals of variance components are from the profile likelihood."
  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
}) #label("tab-full-variances")
