#figure(kind: table, caption: figure.caption(position: top, "The groups"), {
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
      "", "", table.cell(colspan: 3, align: center, stroke: (bottom: 0.3pt), "Observations in a group"),
      "Grouping", "Groups", "Fewest", "Mean", "Most",
      table.hline(stroke: 0.5pt),
    ),
    "School", point(3, 0, "160", ""), point(2, 0, "14", ""), point(2, 2, "44", ".9"), point(2, 0, "67", ""),
    table.hline(stroke: 0.8pt),
  )
  let note = none
  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
}) #label("tab-data-groups")
