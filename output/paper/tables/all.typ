#include "main.typ"
#v(1.5em)
#include "data-steps.typ"
#v(1.5em)
#include "data-rows.typ"
#v(1.5em)
#include "data-groups.typ"
#v(1.5em)
#include "sample.typ"
#v(1.5em)
#include "correlations.typ"
#v(1.5em)
#include "empty-coefficients.typ"
#v(1.5em)
#include "empty-variances.typ"
#v(1.5em)
#include "empty-groups.typ"
#v(1.5em)
#include "empty-fit.typ"
#v(1.5em)
#include "background-coefficients.typ"
#v(1.5em)
#include "background-variances.typ"
#v(1.5em)
#include "background-groups.typ"
#v(1.5em)
#include "background-fit.typ"
#v(1.5em)
#include "full-coefficients.typ"
#v(1.5em)
#include "full-terms.typ"
#v(1.5em)
#include "full-variances.typ"
#v(1.5em)
#include "full-groups.typ"
#v(1.5em)
#include "full-fit.typ"
#v(1.5em)
#include "empty-checks.typ"
#v(1.5em)
#include "empty-influential-groups.typ"
#v(1.5em)
#include "background-checks.typ"
#v(1.5em)
#include "background-influential-groups.typ"
#v(1.5em)
#include "full-checks.typ"
#v(1.5em)
#include "full-influential-groups.typ"
#v(1.5em)
