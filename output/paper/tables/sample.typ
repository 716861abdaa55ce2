#figure(kind: table, caption: figure.caption(position: top, "Pupils and schools, by sector"), {
  set text(size: 0.9em, number-width: "tabular")
  set par(justify: false)
  let point(before, after, head, tail) = context {
    let digit = measure[0].width
    box(box(width: before * digit, align(right, box(width: measure(head).width, head)))
      + box(width: after * digit, align(left, box(width: measure(tail).width, tail))))
  }
  let body = table(
    columns: 10, stroke: none, column-gutter: 0.4em, inset: 0.35em,
    align: (left, center, center, center, center, center, center, center, center, center, ),
    table.header(
      table.hline(stroke: 0.8pt),
      "", table.cell(colspan: 3, align: center, stroke: (bottom: 0.3pt), "Sector: Public"), table.cell(colspan: 3, align: center, stroke: (bottom: 0.3pt), "Sector: Catholic"), table.cell(colspan: 3, align: center, stroke: (bottom: 0.3pt), "All"),
      "Variable", "n", "Mean or %", "SD", "n", "Mean or %", "SD", "n", "Mean or %", "SD",
      table.hline(stroke: 0.5pt),
    ),
    table.cell(colspan: 10, inset: (top: 0.7em), emph("Level 1 (7,185 observations)")),
    h(1em) + "Maths score", point(5, 0, "3,642", ""), point(2, 4, "11", ".36"), point(1, 3, "7", ".08"), point(5, 0, "3,543", ""), point(2, 4, "14", ".17"), point(1, 3, "6", ".36"), point(5, 0, "7,185", ""), point(2, 5, "12", ".75"), point(1, 3, "6", ".88"),
    h(1em) + "SES", point(5, 0, "3,642", ""), point(2, 4, "−0", ".15"), point(1, 3, "0", ".79"), point(5, 0, "3,543", ""), point(2, 4, "0", ".15"), point(1, 3, "0", ".74"), point(5, 0, "7,185", ""), point(2, 5, "0", ".0001"), point(1, 3, "0", ".78"),
    h(1em) + "Sex: Female", point(5, 0, "1,912", ""), point(2, 4, "52", ".5%"), "", point(5, 0, "1,883", ""), point(2, 4, "53", ".1%"), "", point(5, 0, "3,795", ""), point(2, 5, "52", ".8%"), "",
    h(1em) + "Sex: Male", point(5, 0, "1,730", ""), point(2, 4, "47", ".5%"), "", point(5, 0, "1,660", ""), point(2, 4, "46", ".9%"), "", point(5, 0, "3,390", ""), point(2, 5, "47", ".2%"), "",
    h(1em) + "Ethnic minority: no", point(5, 0, "2,721", ""), point(2, 4, "74", ".7%"), "", point(5, 0, "2,490", ""), point(2, 4, "70", ".3%"), "", point(5, 0, "5,211", ""), point(2, 5, "72", ".5%"), "",
    h(1em) + "Ethnic minority: yes", point(5, 0, "921", ""), point(2, 4, "25", ".3%"), "", point(5, 0, "1,053", ""), point(2, 4, "29", ".7%"), "", point(5, 0, "1,974", ""), point(2, 5, "27", ".5%"), "",
    table.cell(colspan: 10, inset: (top: 0.7em), emph("School (160 groups)")),
    h(1em) + "School SES", point(5, 0, "90", ""), point(2, 4, "−0", ".14"), point(1, 3, "0", ".38"), point(5, 0, "70", ""), point(2, 4, "0", ".16"), point(1, 3, "0", ".40"), point(5, 0, "160", ""), point(2, 5, "−0", ".01"), point(1, 3, "0", ".41"),
    table.hline(stroke: 0.8pt),
  )
  let note = emph("Note. ") + "A variable that is constant within groups is counted once for each group."
  layout(page => {
    let width = measure(body).width
    block(width: calc.min(calc.max(width, 0.6 * page.width), page.width), {
      if width > page.width {
        scale(page.width / width * 100%, reflow: true, box(width: width, body))
      } else { body }
      if note != none { block(above: 0.7em, width: 100%, align(left, text(size: 0.9em, note))) }
    })
  })
}) #label("tab-sample")
