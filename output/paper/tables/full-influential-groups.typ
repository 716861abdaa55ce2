#figure(kind: table, caption: figure.caption(position: top, "The most influential groups: With sector"), {
  set text(size: 0.9em, number-width: "tabular")
  set par(justify: false)
  let point(before, after, head, tail) = context {
    let digit = measure[0].width
    box(box(width: before * digit, align(right, box(width: measure(head).width, head)))
      + box(width: after * digit, align(left, box(width: measure(tail).width, tail))))
  }
  let body = table(
    columns: 8, stroke: none, column-gutter: 0.4em, inset: 0.35em,
    align: (left, center, center, center, center, center, center, center, ),
    table.header(
      table.hline(stroke: 0.8pt),
      "", "", table.cell(colspan: 6, align: center, stroke: (bottom: 0.3pt), "Change in standard errors"),
      "Without", "Cook’s distance", "Intercept", "Pupil SES", "School SES", "Sector: Catholic", "Pupil SES × School SES", "Pupil SES × Sector: Catholic",
      table.hline(stroke: 0.5pt),
    ),
    table.cell(colspan: 8, inset: (top: 0.7em), emph("School")),
    h(1em) + "2277", point(1, 4, "0", ".053"), point(2, 3, "0", ".00"), point(2, 3, "−0", ".14"), point(2, 3, "0", ".00"), point(2, 3, "0", ".00"), point(2, 3, "−0", ".47"), point(2, 3, "0", ".38"),
    h(1em) + "2655", point(1, 4, "0", ".042"), point(2, 3, "−0", ".17"), point(2, 3, "−0", ".16"), point(2, 3, "0", ".27"), point(2, 3, "0", ".06"), point(2, 3, "0", ".27"), point(2, 3, "0", ".06"),
    h(1em) + "3427", point(1, 4, "0", ".032"), point(2, 3, "0", ".00"), point(2, 3, "0", ".02"), point(2, 3, "−0", ".01"), point(2, 3, "−0", ".26"), point(2, 3, "0", ".03"), point(2, 3, "0", ".11"),
    h(1em) + "8800", point(1, 4, "0", ".028"), point(2, 3, "−0", ".05"), point(2, 3, "0", ".08"), point(2, 3, "−0", ".21"), point(2, 3, "0", ".17"), point(2, 3, "0", ".25"), point(2, 3, "−0", ".20"),
    h(1em) + "3716", point(1, 4, "0", ".027"), point(2, 3, "−0", ".02"), point(2, 3, "−0", ".27"), point(2, 3, "0", ".02"), point(2, 3, "0", ".01"), point(2, 3, "0", ".21"), point(2, 3, "0", ".14"),
    table.hline(stroke: 0.8pt),
  )
  let note = emph("Note. ") + "The model was refitted without each of the 10 most influential of the 160 groups of School."
  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
}) #label("tab-full-influential-groups")
