#figure(kind: table, caption: figure.caption(position: top, "What each step of preparation kept"), {
  set text(size: 0.9em, number-width: "tabular")
  set par(justify: false)
  let point(before, after, head, tail) = context {
    let digit = measure[0].width
    box(box(width: before * digit, align(right, box(width: measure(head).width, head)))
      + box(width: after * digit, align(left, box(width: measure(tail).width, tail))))
  }
  let body = table(
    columns: 4, stroke: none, column-gutter: 0.4em, inset: 0.35em,
    align: (left, left, center, center, ),
    table.header(
      table.hline(stroke: 0.8pt),
      "", "", "", table.cell(colspan: 1, align: center, stroke: (bottom: 0.3pt), "Groups"),
      "Step", "What it did", "Rows", "School",
      table.hline(stroke: 0.5pt),
    ),
    "derive", raw("school_ses = mean(ses, school); pupil_ses = center(ses, school)"), point(5, 0, "7,185", ""), point(3, 0, "160", ""),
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
}) #label("tab-data-steps")
