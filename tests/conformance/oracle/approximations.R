# Penalised quasi-likelihood and the sixth-order Laplace expansion, from their definitions.
source("oracle/common.R")

# PQL fits a linear mixed model by REML to the outcome linearised at the last fit, until nothing
# moves (Breslow and Clayton 1993). glmmTMB fits it where the scale is 1, and lme4 where it is free.
pql <- function(right_side, d, y, family, trials = 1, offset = 0, has_scale = FALSE) {
  formula <- update(right_side, working ~ .)
  eta <- family$linkfun((trials * y + 0.5) / (trials + (family$family == "binomial")))
  for (step in 1:50) {
    mu <- family$linkinv(eta)
    d$precision <- trials * family$mu.eta(eta)^2 / family$variance(mu)
    d$working <- eta - offset + (y - mu) / family$mu.eta(eta)
    m <- if (has_scale) {
      do.call(lme4::lmer, list(formula, d, weights = d$precision, control = tight))
    } else {
      glmmTMB(
        formula,
        d,
        REML = TRUE,
        dispformula = ~ offset(-log(precision) / 2),
        start = list(betadisp = 0),
        map = list(betadisp = factor(NA))
      )
    }
    moved <- max(abs(fitted(m) + offset - eta))
    eta <- fitted(m) + offset
    if (moved < 1e-5) {
      return(m)
    }
  }
  stop("PQL did not converge")
}

# Generalised least squares with the covariance diag(1 / w) + Z tau Z' in each group.
working_model <- function(x, z, group, tau, w, working) {
  members <- split(seq_along(w), group)
  weighted <- lapply(members, function(i) {
    own <- z[i, , drop = FALSE]
    solve(diag(1 / w[i], length(i)) + own %*% tau %*% t(own), x[i, , drop = FALSE])
  })
  total <- function(f) Reduce(`+`, Map(f, weighted, members))
  covariance <- solve(total(function(vx, i) crossprod(vx, x[i, , drop = FALSE])))
  b <- drop(covariance %*% total(function(vx, i) crossprod(vx, working[i])))
  meat <- total(function(vx, i) tcrossprod(crossprod(vx, (working - x %*% b)[i])))
  list(b = b, se = sqrt(diag(covariance)), robust = sqrt(diag(covariance %*% meat %*% covariance)))
}

# Standard errors are those of the working model, with its variances taken as known.
check_pql <- function(id, m, fixed, random, group) {
  tau <- VarCorr(m)$cond
  x <- model.matrix(fixed, m$frame)
  z <- model.matrix(random, m$frame)
  w <- 1 / predict(m, type = "disp")^2
  s <- working_model(x, z, m$frame[[group]], tau[[group]], w, m$frame$working)
  stopifnot(abs(s$b - fixef(m)$cond) < 1e-4 * s$se)
  c(
    check_coefs(id, s$b, s$se, 2e-3),
    variances(id, tau, 2e-3),
    absent(at("models", id, "aic"))
  )
}

d <- dat("contraception")
y <- as.numeric(d$use == "Y")
x <- model.matrix(~ age + urban, d)
intercepts <- pql(~ age + urban + (1 | district), d, y, binomial())
slopes <- pql(~ age + urban + (urban | district), d, y, binomial())
# Population averages solve the estimating equations at PQL's covariance, with no group effects.
average <- list(b = fixef(intercepts)$cond)
for (step in 1:50) {
  eta <- drop(x %*% average$b)
  w <- dlogis(eta)
  tau <- VarCorr(intercepts)$cond$district
  working <- eta + (y - plogis(eta)) / w
  average <- working_model(x, x[, 1, drop = FALSE], d$district, tau, w, working)
}
case(
  "quadrature/pql_binary",
  "glmmTMB 1.1.14 by REML on the working outcome, repeated to convergence",
  "
data: @contraception.csv
models:
  intercepts:
    formula: use ~ age + urban + (1 | district)
    family: binomial
    method: pql
  slopes:
    extends: intercepts
    formula: use ~ age + urban + (urban | district)",
  check_pql("intercepts", intercepts, ~ age + urban, ~1, "district"),
  check_pql("slopes", slopes, ~ age + urban, ~urban, "district"),
  estimates(c("models", "intercepts", "population_average"), average$b, average$robust, 0.02),
  shows("population-average", "unit-specific")
)

counties <- dat("mmmec")
with_exposure <- function(right_side, ...) {
  pql(right_side, counties, counties$deaths, poisson(), offset = log(counties$expected), ...)
}
check_scaled <- function(id, m) {
  c(
    check_coefs(id, fixef(m), coef(summary(m))[, 2], 2e-3),
    variances(id, VarCorr(m), 2e-3),
    rel(at("models", id, "dispersion"), sigma(m)^2, 2e-3)
  )
}
case(
  "quadrature/pql_counts",
  "glmmTMB 1.1.14 and lme4 2.0.6 by REML on the working outcome, repeated to convergence",
  "
data: @mmmec.csv
models:
  regions:
    formula: deaths ~ uvb + (1 | region)
    family: poisson
    exposure: expected
    method: pql
  scaled:
    extends: regions
    formula: deaths ~ uvb + (1 | nation/region)
    overdispersion: true",
  check_pql("regions", with_exposure(~ uvb + (1 | region)), ~uvb, ~1, "region"),
  check_scaled("scaled", with_exposure(~ uvb + (1 | nation / region), has_scale = TRUE))
)

herds <- dat("cbpp")
share <- herds$incidence / herds$size
m <- pql(~ factor(period) + (1 | herd), herds, share, binomial(), herds$size, has_scale = TRUE)
case(
  "quadrature/pql_trials",
  "lme4 2.0.6 by REML on the working outcome, repeated to convergence",
  "
data: @cbpp.csv
models:
  m:
    formula: incidence ~ factor(period) + (1 | herd)
    family: binomial
    trials: size
    method: pql
    overdispersion: true",
  check_scaled("m", m)
)

# Raudenbush, Yang and Yosef (2000): Laplace's value times 1 + E(T4) + E(T6) + E(T3 squared) / 2.
visits <- dat("toenail")
y <- as.numeric(visits$outcome == "moderate or severe")
x <- model.matrix(~ treatment + time, visits)
group <- as.integer(factor(visits$patientID))
sixth_order <- function(p) {
  total <- function(by_row) drop(rowsum(by_row, group))
  fixed <- drop(x %*% head(p, -1))
  tau <- exp(2 * tail(p, 1))
  u <- numeric(max(group))
  for (step in 1:30) {
    mu <- plogis(fixed + u[group])
    w <- mu * (1 - mu)
    v <- 1 / (total(w) + 1 / tau)
    u <- u + pmax(-1, pmin(1, v * (total(y - mu) - u / tau)))
  }
  h3 <- -total(w * (1 - 2 * mu))
  h4 <- -total(w * (1 - 6 * w))
  h6 <- -total(w * (1 - 30 * w + 120 * w^2))
  laplace <- total(dbinom(y, 1, mu, log = TRUE)) - u^2 / (2 * tau) + log(v / tau) / 2
  sum(laplace + log(1 + h4 * v^2 / 8 + h6 * v^3 / 48 + 5 * h3^2 * v^3 / 24))
}
cost <- function(p) -sixth_order(p)
best <- nlminb(c(-1, 0, -0.4, 1), cost)
se <- sqrt(diag(solve(numDeriv::hessian(cost, best$par))))
case(
  "quadrature/sixth_order",
  "the sixth-order Laplace expansion (oracle/approximations.R)",
  "
data: @toenail.csv
models:
  m:
    formula: outcome ~ treatment + time + (1 | patientID)
    family: binomial
    event: moderate or severe
    method: laplace6",
  check_coefs("m", setNames(best$par[1:3], colnames(x)), se[1:3], 0.01),
  rel(
    at("models", "m", "random", "patientID", "sd", "(Intercept)", "estimate"),
    exp(best$par[4]),
    0.01
  ),
  near(at("models", "m", "log_lik"), -best$objective, 0.01)
)
