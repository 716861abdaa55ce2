#figure(kind: table, caption: figure.caption(position: top, "Joint tests of terms: With sector"), {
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
      "Term", "F", "df", "Denominator df", "p",
      table.hline(stroke: 0.5pt),
    ),
    "Pupil SES", point(3, 3, "357", ".57"), point(1, 0, "1", ""), point(3, 2, "144", ".9"), point(2, 4, "<", ".001"),
    "School SES", point(3, 3, "208", ".68"), point(1, 0, "1", ""), point(3, 2, "151", ".0"), point(2, 4, "<", ".001"),
    "Sector", point(3, 3, "16", ".04"), point(1, 0, "1", ""), point(3, 2, "149", ".6"), point(2, 4, "<", ".001"),
    "Pupil SES × School SES", point(3, 3, "12", ".09"), point(1, 0, "1", ""), point(3, 2, "160", ".6"), point(2, 4, "<", ".001"),
    "Pupil SES × Sector", point(3, 3, "46", ".93"), point(1, 0, "1", ""), point(3, 2, "143", ".3"), point(2, 4, "<", ".001"),
    table.hline(stroke: 0.8pt),
  )
  let note = emph("Note. ") + "Type III Wald tests: each term is tested with all the others in the model, averaged over the levels of factors that it interacts with, so that no test depends on a reference level."
  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
}) #label("tab-full-terms")
