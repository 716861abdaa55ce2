#figure(kind: table, caption: figure.caption(position: top, "The most influential groups: Background"), {
  set text(size: 0.9em, number-width: "tabular")
  set par(justify: false)
  let point(before, after, head, tail) = context {
    let digit = measure[0].width
    box(box(width: before * digit, align(right, box(width: measure(head).width, head)))
      + box(width: after * digit, align(left, box(width: measure(tail).width, tail))))
  }
  let body = table(
    columns: 5, stroke: none, column-gutter: 0.4em, inset: 0.35em,
    align: (left, center, center, center, center, ),
    table.header(
      table.hline(stroke: 0.8pt),
      "", "", table.cell(colspan: 3, align: center, stroke: (bottom: 0.3pt), "Change in standard errors"),
      "Without", "Cook’s distance", "Intercept", "Pupil SES", "School SES",
      table.hline(stroke: 0.5pt),
    ),
    table.cell(colspan: 5, inset: (top: 0.7em), emph("School")),
    h(1em) + "2655", point(1, 4, "0", ".062"), point(2, 3, "−0", ".17"), point(2, 3, "−0", ".16"), point(2, 3, "0", ".35"),
    h(1em) + "8854", point(1, 4, "0", ".038"), point(2, 3, "0", ".16"), point(2, 3, "0", ".01"), point(2, 3, "−0", ".29"),
    h(1em) + "3427", point(1, 4, "0", ".033"), point(2, 3, "−0", ".25"), point(2, 3, "0", ".14"), point(2, 3, "−0", ".14"),
    h(1em) + "6990", point(1, 4, "0", ".028"), point(2, 3, "0", ".17"), point(2, 3, "0", ".11"), point(2, 3, "−0", ".20"),
    h(1em) + "2277", point(1, 4, "0", ".024"), point(2, 3, "−0", ".05"), point(2, 3, "0", ".26"), point(2, 3, "0", ".05"),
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
}) #label("tab-background-influential-groups")
