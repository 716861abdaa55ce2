#figure(kind: table, caption: figure.caption(position: top, "Coefficients: Empty"), {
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
    "Intercept", point(2, 6, "12", ".64***"), point(1, 3, "0", ".24"), point(6, 8, "[12.15", ", 13.12]"), point(2, 3, "51", ".71"), point(3, 2, "156", ".6"), point(2, 4, "<", ".001"),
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
}) #label("tab-empty-coefficients")
