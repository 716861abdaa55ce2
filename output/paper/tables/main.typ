#figure(kind: table, caption: figure.caption(position: top, "Multilevel models of maths achievement"), {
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
      "", "", table.cell(colspan: 2, align: center, stroke: (bottom: 0.3pt), "With predictors"),
      "", "Empty", "Background", "With sector",
      table.hline(stroke: 0.5pt),
    ),
    "Intercept", point(7, 6, "12", ".64***"), point(7, 6, "12", ".68***"), point(7, 6, "12", ".13***"),
    "", point(7, 6, "(0", ".24)"), point(7, 6, "(0", ".15)"), point(7, 6, "(0", ".20)"),
    table.cell(colspan: 4, inset: (top: 0.7em), emph("Pupil")),
    h(1em) + "Pupil SES", "", point(7, 6, "2", ".19***"), point(7, 6, "2", ".95***"),
    h(1em) + "", "", point(7, 6, "(0", ".13)"), point(7, 6, "(0", ".16)"),
    table.cell(colspan: 4, inset: (top: 0.7em), emph("School")),
    h(1em) + "School SES", "", point(7, 6, "5", ".90***"), point(7, 6, "5", ".33***"),
    h(1em) + "", "", point(7, 6, "(0", ".36)"), point(7, 6, "(0", ".37)"),
    h(1em) + "Sector: Public", "", "", "Ref.",
    h(1em) + "Sector: Catholic", "", "", point(7, 6, "1", ".23***"),
    h(1em) + "", "", "", point(7, 6, "(0", ".31)"),
    table.cell(colspan: 4, inset: (top: 0.7em), emph("Cross-level interactions")),
    h(1em) + "Pupil SES × School SES", "", "", point(7, 6, "1", ".04***"),
    h(1em) + "", "", "", point(7, 6, "(0", ".30)"),
    h(1em) + "Pupil SES × Sector: Catholic", "", "", point(7, 6, "−1", ".64***"),
    h(1em) + "", "", "", point(7, 6, "(0", ".24)"),
    table.cell(colspan: 4, inset: (top: 0.7em), emph("Random effects: School")),
    h(1em) + "SD: Intercept", point(7, 6, "2", ".93"), point(7, 6, "1", ".64"), point(7, 6, "1", ".54"),
    h(1em) + "SD: Pupil SES", "", point(7, 6, "0", ".83"), point(7, 6, "0", ".32"),
    h(1em) + "Correlation: Intercept, Pupil SES", "", point(7, 6, "−0", ".195"), point(7, 6, "0", ".391"),
    table.cell(colspan: 4, inset: 0.2em, none),
    "Residual SD", point(7, 6, "6", ".26"), point(7, 6, "6", ".06"), point(7, 6, "6", ".06"),
    table.cell(colspan: 4, inset: 0.2em, none),
    "Observations", point(7, 6, "7,185", ""), point(7, 6, "7,185", ""), point(7, 6, "7,185", ""),
    "Groups: School", point(7, 6, "160", ""), point(7, 6, "160", ""), point(7, 6, "160", ""),
    "ICC", point(7, 6, "0", ".180"), point(7, 6, "0", ".075"), point(7, 6, "0", ".062"),
    "Marginal R²", point(7, 6, "0", ".000"), point(7, 6, "0", ".168"), point(7, 6, "0", ".180"),
    "Conditional R²", point(7, 6, "0", ".180"), point(7, 6, "0", ".231"), point(7, 6, "0", ".230"),
    "Log-likelihood", point(7, 6, "−23,557", ".9"), point(7, 6, "−23,276", ".6"), point(7, 6, "−23,248", ".2"),
    "AIC", point(7, 6, "47,121", ".8"), point(7, 6, "46,567", ".2"), point(7, 6, "46,516", ".4"),
    "BIC", point(7, 6, "47,142", ".4"), point(7, 6, "46,615", ".3"), point(7, 6, "46,585", ".2"),
    table.hline(stroke: 0.8pt),
  )
  let note = emph("Note. ") + "Under the estimates are standard errors in parentheses. Linear mixed model, fitted by restricted maximum likelihood (REML). Tests and intervals use t with Satterthwaite degrees of freedom. Likelihoods and criteria are from fits by maximum likelihood, not REML. Pupil SES is centred on the school's mean. * p < .05, ** p < .01, *** p < .001."
  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
}) #label("tab-main")
