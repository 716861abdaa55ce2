#figure(kind: table, caption: figure.caption(position: top, "How the groups differ: Empty"), {
  set text(size: 0.9em, number-width: "tabular")
  set par(justify: false)
  let point(before, after, head, tail) = context {
    let digit = measure[0].width
    box(box(width: before * digit, align(right, box(width: measure(head).width, head)))
      + box(width: after * digit, align(left, box(width: measure(tail).width, tail))))
  }
  let body = table(
    columns: 3, stroke: none, column-gutter: 0.4em, inset: 0.35em,
    align: (left, center, center, ),
    table.header(
      table.hline(stroke: 0.8pt),
      "Coefficient", "Range of 95% of groups", "Reliability",
      table.hline(stroke: 0.5pt),
    ),
    table.cell(colspan: 3, inset: (top: 0.7em), emph("School")),
    h(1em) + "Intercept", point(5, 8, "[6.88", ", 18.39]"), point(1, 4, "0", ".901"),
    table.hline(stroke: 0.8pt),
  )
  let note = emph("Note. ") + "The range is where the model puts 95% of the groups' own coefficients, where group-level predictors are zero; it is not a confidence interval. Reliability is the mean share of the variance in a group's own estimate that is true variance between groups."
  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
}) #label("tab-empty-groups")
