#figure(kind: table, caption: figure.caption(position: top, "Checks of the model: With sector"), {
  set text(size: 0.9em, number-width: "tabular")
  set par(justify: false)
  let point(before, after, head, tail) = context {
    let digit = measure[0].width
    box(box(width: before * digit, align(right, box(width: measure(head).width, head)))
      + box(width: after * digit, align(left, box(width: measure(tail).width, tail))))
  }
  let body = table(
    columns: 6, stroke: none, column-gutter: 0.4em, inset: 0.35em,
    align: (left, left, left, left, center, center, ),
    table.header(
      table.hline(stroke: 0.8pt),
      "Check", "Result", "Worst for", "Measure", "Size", "p",
      table.hline(stroke: 0.5pt),
    ),
    "Curvature", "Passed", "School SES", "Typical size of the missed curve", point(1, 3, "0", ".04"), point(2, 4, "", ".292"),
    "Equal variance", "Slight", "Fitted value", "Relative spread of the deviation", point(1, 3, "0", ".07"), point(2, 4, "<", ".001"),
    "Normal residuals", "Slight", "", "1 − W′", point(1, 3, "0", ".01"), point(2, 4, "<", ".001"),
    "Outlying rows", "Passed", "", "Largest residual", point(1, 3, "3", ".12"), point(2, 4, ">", ".999"),
    "Normal group effects", "Passed", "School", "1 − W′", point(1, 3, "0", ".01"), point(2, 4, ">", ".999"),
    "Collinearity", "Passed", "School SES", "Largest VIF of a column", point(1, 3, "1", ".15"), "",
    "Influence", "Passed", "School", "Largest Cook’s distance", point(1, 3, "0", ".05"), "",
    table.hline(stroke: 0.8pt),
  )
  let note = emph("Note. ") + "A finding needs a departure that is beyond chance (p under .005) and large enough to matter. A slight one is beyond chance, but small. Each p-value allows for the number of places that its check looked at. With few rows, a check can pass for want of evidence."
  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
}) #label("tab-full-checks")
