# The peers' share of peers.py. `Rscript peers.R WORK DATA` prints that work's CPU seconds.
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[2])

subsets <- function() {
  full <- lm(
    log(y) ~ M + So + Ed + Po1 + LF + Pop + NW + U1 + U2 + GDP + Ineq + Prob,
    data,
    na.action = na.fail
  )
  loadNamespace("MuMIn")
  system.time(suppressMessages(MuMIn::dredge(full)))
}

bootstrap <- function() {
  fit <- lme4::lmer(Reaction ~ Days + (Days | Subject), data)
  estimates <- function(refit) c(lme4::fixef(refit), lme4::getME(refit, "theta"), sigma(refit))
  system.time(suppressMessages(lme4::bootMer(fit, estimates, nsim = 500, seed = 1)))
}

spent <- switch(arguments[1], subsets = subsets(), bootstrap = bootstrap())
cat(spent[["user.self"]] + spent[["sys.self"]])
