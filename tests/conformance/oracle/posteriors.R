# Posteriors under the default priors of docs/bayes.md, and exact leave-one-out scores, without a
# Markov chain: many draws from the prior are weighted by their likelihood.
source("oracle/common.R")
set.seed(1)

half_t <- function(n, scale) scale * abs(rt(n, 3))
normalised <- function(log_weight) proportions(exp(log_weight - max(log_weight)))
spread <- function(x) sqrt(mean((x - mean(x))^2))

# Coefficients of the intercept and one predictor: the mean of the linear predictor is normal around
# `centre`, and the standardised predictor moves it by `s`.
prior_lines <- function(n, x, centre, s) {
  slope <- rnorm(n, 0, s / spread(x))
  list("(Intercept)" = rnorm(n, centre, s) - slope * mean(x), slope = slope)
}

# Each model gives, for a multiple `k` of the priors' scales, the `draws` of its parameters, named
# by their paths, and their `log_lik`.
coefficient_draws <- function(line, name) {
  setNames(line, paste0("coefficients/", c("(Intercept)", name)))
}
by_row <- function(draws, y, density) {
  rows <- sapply(seq_along(y), density)
  list(draws = draws, log_lik = rowSums(rows), rows = rows)
}
logistic <- function(y, x, name, k = 1, n = 1e6) {
  line <- prior_lines(n, x, qlogis(mean(y)), 2.5 * k)
  by_row(coefficient_draws(line, name), y, function(i) {
    plogis((2 * y[i] - 1) * (line[[1]] + line[[2]] * x[i]), log.p = TRUE)
  })
}
regression <- function(y, x, name, k = 1, n = 1e6) {
  s <- 2.5 * k * spread(y)
  line <- prior_lines(n, x, mean(y), s)
  sigma <- half_t(n, s)
  by_row(c(coefficient_draws(line, name), list(sigma = sigma)), y, function(i) {
    dnorm(y[i], line[[1]] + line[[2]] * x[i], sigma, log = TRUE)
  })
}
# The negative binomial's theta, or the gamma's shape, is one over the square of a half t.
dispersed <- function(y, name, density, k = 1, n = 1e6) {
  intercept <- rnorm(n, log(mean(y)), 2.5 * k)
  size <- half_t(n, k)^-2
  draws <- setNames(list(intercept, size), c("coefficients/(Intercept)", name))
  by_row(draws, y, function(i) density(y[i], exp(intercept), size))
}
negative_binomial <- function(y, mu, size) dnbinom(y, size, mu = mu, log = TRUE)
gamma_density <- function(y, mu, size) dgamma(y, size, size / mu, log = TRUE)
thresholds <- function(y, k = 1, n = 1e6) {
  pair <- matrix(rnorm(2 * n, 0, 5 * k), n)
  ends <- cbind(-Inf, pmin(pair[, 1], pair[, 2]), pmax(pair[, 1], pair[, 2]), Inf)
  rank <- as.integer(factor(y))
  labels <- paste0("thresholds/", head(sort(unique(y)), 2), "|", tail(sort(unique(y)), 2))
  by_row(setNames(list(ends[, 2], ends[, 3]), labels), y, function(i) {
    log(plogis(ends[, rank[i] + 1]) - plogis(ends[, rank[i]]))
  })
}

# A line for each group, where every group has the same values of `x`. With the predictor
# standardised, each group's own least-squares line is normal around the common one, with the
# covariance C = T + sigma^2 / size. The common line is integrated out.
random_lines <- function(y, x, group, path, name, k = 1, n = 2e6) {
  s <- 2.5 * k * spread(y)
  sigma <- half_t(n, s)
  level <- half_t(n, s)
  slope <- half_t(n, s)
  rho <- 2 * rbeta(n, 2, 2) - 1
  own <- lm(y - mean(y) ~ 0 + factor(group) + factor(group):I((x - mean(x)) / spread(x)))
  lines <- matrix(coef(own), ncol = 2)
  n_groups <- nrow(lines)
  noise <- sigma^2 * n_groups / length(y)
  # The log density of `count` normal pairs with these sums of squares, of covariance C + extra I.
  pairs <- function(squares, count, extra) {
    first <- level^2 + noise + extra
    second <- slope^2 + noise + extra
    cross <- rho * level * slope
    determinant <- first * second - cross^2
    distance <- second * squares[1, 1] - 2 * cross * squares[1, 2] + first * squares[2, 2]
    -(count * log(determinant) + distance / determinant) / 2
  }
  log_lik <- pairs((n_groups - 1) * cov(lines), n_groups - 1, 0) +
    pairs(n_groups * tcrossprod(colMeans(lines)), 1, n_groups * s^2) -
    (df.residual(own) * log(sigma) + deviance(own) / (2 * sigma^2))
  shift <- mean(x) / spread(x)
  at_zero <- sqrt(level^2 - 2 * shift * rho * level * slope + (shift * slope)^2)
  draws <- list(sigma, at_zero, slope / spread(x), (rho * level - shift * slope) / at_zero)
  parts <- c("sd/(Intercept)", paste0("sd/", name), paste0("cor/(Intercept), ", name))
  list(draws = setNames(draws, c("sigma", paste0(path, "/", parts))), log_lik = log_lik)
}

# Each end of an interval must leave 1.5% to 3.5% of the posterior outside it, and a mean be right
# to 0.08 standard deviations. Both are four Monte Carlo errors at an effective size of 2,500 to
# 4,000. The posteriors of theta and of the shape have no mean to compare, or hardly one.
summaries <- function(id, model) {
  weight <- normalised(model$log_lik)
  stopifnot(1 / sum(weight^2) > 3000)
  each(names(model$draws), function(name) {
    x <- model$draws[[name]]
    path <- c("models", id, strsplit(name, "/")[[1]])
    ranked <- order(x)
    ends <- x[ranked][findInterval(c(0.015, 0.035, 0.965, 0.985), cumsum(weight[ranked])) + 1]
    centre <- sum(weight * x)
    c(
      between(at(path, "conf_low"), ends[1], ends[2]),
      between(at(path, "conf_high"), ends[3], ends[4]),
      if (!name %in% c("theta", "shape")) {
        near(at(path, "estimate"), centre, 0.08 * sqrt(sum(weight * (x - centre)^2)))
      }
    )
  })
}

# The data are so few that priors of half the scale would fail the checks, which is verified.
check_priors <- function(id, model, ...) {
  checks <- summaries(id, model(...))
  is_apart <- function(a, b) {
    if (is.null(a$between)) {
      return(abs(a$value - b$value) > a$within)
    }
    mean(b$between) < a$between[1] || mean(b$between) > a$between[2]
  }
  stopifnot(any(mapply(is_apart, checks, summaries(id, model(..., k = 0.5)))))
  checks
}

reference <- "draws from the priors, weighted by the likelihood (oracle/posteriors.R)"
model_of <- function(id, formula, ...) {
  keys <- c(paste("formula:", formula), ..., "method: bayes", "sampler: {draws: 4000}")
  paste0("\n  ", id, ":", paste0("\n    ", keys, collapse = ""))
}

cars <- dat("mtcars")
six <- subset(cars, cyl == 6)
four <- subset(six, gear == 4)
case(
  "bayes/default_priors",
  reference,
  paste0(
    "data:\n  path: @mtcars.csv\n  steps:\n    - filter: cyl == 6\nmodels:",
    model_of("separated", "am ~ wt", "family: binomial"),
    model_of("normal", "mpg ~ wt", "filter: gear == 4"),
    model_of("counts", "hp ~ 1", "family: negative_binomial", "filter: gear != 4"),
    model_of("amounts", "hp ~ 1", "family: gamma", "filter: gear != 4"),
    model_of("ordered", "gear ~ 1", "family: ordinal", "filter: gear != 4 | am == 0")
  ),
  check_priors("separated", logistic, six$am, six$wt, "wt"),
  check_priors("normal", regression, four$mpg, four$wt, "wt"),
  check_priors("counts", dispersed, six$hp[six$gear != 4], "theta", negative_binomial),
  check_priors("amounts", dispersed, six$hp[six$gear != 4], "shape", gamma_density),
  check_priors("ordered", thresholds, six$gear[six$gear != 4 | six$am == 0])
)

d <- subset(dat("sleepstudy"), Subject <= 310 & Days %% 3 == 0)
case(
  "bayes/default_priors_of_groups",
  reference,
  paste0(
    "data:\n  path: @sleepstudy.csv\n  steps:\n    - filter: Subject <= 310 & Days %% 3 == 0",
    "\nmodels:",
    model_of("m", "Reaction ~ Days + (Days | Subject)")
  ),
  check_priors("m", random_lines, d$Reaction, d$Days, d$Subject, "random/Subject", "Days")
)

# A row's density given the others is the harmonic mean, over the posterior, of its density given
# the parameters and the others.
left_out <- function(model) {
  weight <- normalised(model$log_lik)
  kept <- weight > 0
  -log(colSums(exp(log(weight[kept]) - model$rows[kept, ])))
}

# With one random intercept and normal priors, the outcomes are jointly normal given the two
# standard deviations, which lie on a grid. A row given the others comes from the precision matrix.
random_intercepts <- function(y, x, group, levels, sigmas) {
  s <- 2.5 * spread(y)
  common <- s^2 * tcrossprod(cbind(1, (x - mean(x)) / spread(x)))
  grid <- expand.grid(level = levels, sigma = sigmas)
  at_point <- function(level, sigma) {
    root <- chol(common + level^2 * outer(group, group, "==") + diag(sigma^2, length(y)))
    precision <- chol2inv(root)
    score <- drop(precision %*% (y - mean(y)))
    log_prior <- sum(dt(c(level, sigma) / s, 3, log = TRUE))
    c(
      log_prior - sum(log(diag(root))) - sum(score * (y - mean(y))) / 2,
      dnorm(score / diag(precision), 0, diag(precision)^-0.5, log = TRUE)
    )
  }
  points <- t(mapply(at_point, grid$level, grid$sigma))
  list(log_lik = points[, 1], rows = points[, -1])
}

standard_error <- function(scores) sqrt(length(scores) * var(scores))
check_elpd <- function(id, scores) {
  c(
    near(at("models", id, "loo", "elpd"), sum(scores), 0.3),
    rel(at("models", id, "loo", "std_error"), standard_error(scores), 0.05)
  )
}
exact <- "exact leave-one-out densities, by integration (oracle/posteriors.R)"

d <- dat("sleepstudy")
pooled <- left_out(random_intercepts(d$Reaction, d$Days, d$Subject, 0, 35:65))
grouped <- left_out(random_intercepts(d$Reaction, d$Days, d$Subject, seq(16, 100, 4), 23:42))
case(
  "bayes/elpd",
  exact,
  paste0(
    "data: @sleepstudy.csv\nmodels:",
    model_of("pooled", "Reaction ~ Days"),
    model_of("grouped", "Reaction ~ Days + (1 | Subject)"),
    "\nselection:\n  s: {compare: [pooled, grouped], criterion: elpd}"
  ),
  check_elpd("pooled", pooled),
  check_elpd("grouped", grouped),
  equals(at("selection", "s", "best"), "grouped"),
  near(at("selection", "s", "models", "pooled", "delta"), sum(grouped - pooled), 0.4),
  rel(
    at("selection", "s", "models", "pooled", "delta_std_error"),
    standard_error(grouped - pooled),
    0.05
  )
)
case(
  "bayes/elpd_of_families",
  exact,
  paste0(
    "data: @mtcars.csv\nmodels:",
    model_of("binary", "am ~ mpg", "family: binomial"),
    model_of("counts", "carb ~ 1", "family: negative_binomial"),
    model_of("amounts", "disp ~ 1", "family: gamma"),
    model_of("ordered", "gear ~ 1", "family: ordinal")
  ),
  check_elpd("binary", left_out(logistic(cars$am, cars$mpg, "mpg", n = 2e5))),
  check_elpd("counts", left_out(dispersed(cars$carb, "theta", negative_binomial, n = 2e5))),
  check_elpd("amounts", left_out(dispersed(cars$disp, "shape", gamma_density, n = 2e5))),
  check_elpd("ordered", left_out(thresholds(cars$gear, n = 2e5)))
)
