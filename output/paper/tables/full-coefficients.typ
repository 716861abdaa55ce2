#figure(kind: table, caption: figure.caption(position: top, "Coefficients: With sector"), {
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
    "Intercept", point(2, 6, "12", ".13***"), point(1, 3, "0", ".20"), point(6, 8, "[11.73", ", 12.52]"), point(2, 3, "60", ".86"), point(3, 2, "159", ".9"), point(2, 4, "<", ".001"),
    "Pupil SES", point(2, 6, "2", ".95***"), point(1, 3, "0", ".16"), point(6, 8, "[2.64", ", 3.25]"), point(2, 3, "18", ".93"), point(3, 2, "139", ".6"), point(2, 4, "<", ".001"),
    "School SES", point(2, 6, "5", ".33***"), point(1, 3, "0", ".37"), point(6, 8, "[4.60", ", 6.06]"), point(2, 3, "14", ".45"), point(3, 2, "151", ".0"), point(2, 4, "<", ".001"),
    "Sector: Catholic", point(2, 6, "1", ".23***"), point(1, 3, "0", ".31"), point(6, 8, "[0.62", ", 1.83]"), point(2, 3, "4", ".00"), point(3, 2, "149", ".6"), point(2, 4, "<", ".001"),
    "Pupil SES × School SES", point(2, 6, "1", ".04***"), point(1, 3, "0", ".30"), point(6, 8, "[0.45", ", 1.63]"), point(2, 3, "3", ".48"), point(3, 2, "160", ".6"), point(2, 4, "<", ".001"),
    "Pupil SES × Sector: Catholic", point(2, 6, "−1", ".64***"), point(1, 3, "0", ".24"), point(6, 8, "[−2.12", ", −1.17]"), point(2, 3, "−6", ".85"), point(3, 2, "143", ".3"), point(2, 4, "<", ".001"),
    table.hline(stroke: 0.8pt),
  )
  let note = emph("Note. ") + "Linear mixed model, fitted by restricted maximum likelihood (REML). 7,185 observations in 160 groups (School). Tests and intervals use t with Satterthwaite degrees of freedom. The reference level is Sector: Public. * p < .05, ** p < .01, *** p < .001."
  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
}) #label("tab-full-coefficients")
