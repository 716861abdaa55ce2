#figure(kind: table, caption: figure.caption(position: top, "Fit: With sector"), {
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
      "Statistic", "Value",
      table.hline(stroke: 0.5pt),
    ),
    "ICC", point(7, 4, "0", ".062"),
    "Marginal R²", point(7, 4, "0", ".180"),
    "Conditional R²", point(7, 4, "0", ".230"),
    "Restricted log-likelihood", point(7, 4, "−23,251", ".83"),
    "Log-likelihood", point(7, 4, "−23,248", ".21"),
    "AIC", point(7, 4, "46,516", ".4"),
    "AICc", point(7, 4, "46,516", ".5"),
    "BIC", point(7, 4, "46,585", ".2"),
    "Parameters", point(7, 4, "10", ""),
    table.hline(stroke: 0.8pt),
  )
  let note = emph("Note. ") + "The ICC is the share of the variance left by the fixed effects that lies between groups. Marginal R² counts the fixed effects, and conditional R² the group effects too. The log-likelihood and the criteria are from a fit by maximum likelihood."
  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
}) #label("tab-full-fit")
