#figure(kind: table, caption: figure.caption(position: top, "Variance components: Empty"), {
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
      "Component", "Estimate", "95% CI", "Variance",
      table.hline(stroke: 0.5pt),
    ),
    table.cell(colspan: 4, inset: (top: 0.7em), emph("School")),
    h(1em) + "SD: Intercept", point(1, 3, "2", ".93"), point(5, 7, "[2.60", ", 3.33]"), point(2, 3, "8", ".61"),
    table.cell(colspan: 4, inset: 0.2em, none),
    "Residual SD", point(1, 3, "6", ".26"), point(5, 7, "[6.15", ", 6.36]"), point(2, 3, "39", ".15"),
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
}) #label("tab-empty-variances")
