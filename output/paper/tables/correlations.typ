#figure(kind: table, caption: figure.caption(position: top, "Correlations"), {
  set text(size: 0.9em, number-width: "tabular")
  set par(justify: false)
  let point(before, after, head, tail) = context {
    let digit = measure[0].width
    box(box(width: before * digit, align(right, box(width: measure(head).width, head)))
      + box(width: after * digit, align(left, box(width: measure(tail).width, tail))))
  }
  let body = table(
    columns: 2, stroke: none, column-gutter: 0.4em, inset: 0.35em,
    align: (left, center, ),
    table.header(
      table.hline(stroke: 0.8pt),
      "Variable", "1",
      table.hline(stroke: 0.5pt),
    ),
    table.cell(colspan: 2, inset: (top: 0.7em), emph("Within School (7,185 observations)")),
    h(1em) + "1. Maths score", "",
    h(1em) + "2. SES", point(1, 4, "0", ".234"),
    table.cell(colspan: 2, inset: (top: 0.7em), emph("Between School (160 groups)")),
    h(1em) + "1. Maths score", "",
    h(1em) + "2. SES", point(1, 4, "0", ".785"),
    table.hline(stroke: 0.8pt),
  )
  let note = emph("Note. ") + "Pearson's correlations, over the rows that have every variable. Those within groups are of deviations from the group's mean, and those between groups are of the means, each group counting once. A cell is empty where a variable does not vary at that level."
  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
}) #label("tab-correlations")
