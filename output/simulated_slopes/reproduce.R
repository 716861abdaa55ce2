# Pooled, unpooled and hierarchical lines: the same data and models in R. Written by tierfit
# 0.1.0.
#
#   Rscript reproduce.R FOLDER     where FOLDER holds the spec

# The folder that the spec's paths start from: the script's argument, or a usual place.
spec_folder <- function(data_path) {
  places <- c(commandArgs(trailingOnly = TRUE), ".", "analyses", "../../analyses", "../..")
  found <- places[file.exists(file.path(places, data_path))]
  if (length(found) == 0) stop("cannot find ", data_path, ": name the spec's folder")
  found[1]
}

# A delimited file's cells, as text.
read_text <- function(path, separator, encoding, skip) {
  source <- gzfile(path, "rb")
  on.exit(close(source))
  bytes <- raw()
  while (length(chunk <- readBin(source, "raw", 1e8)) > 0) bytes <- c(bytes, chunk)
  text <- sub("^\ufeff", "", iconv(list(bytes), encoding, "UTF-8"))
  lines <- strsplit(gsub("\r\n?", "\n", text), "\n", fixed = TRUE)[[1]]
  read.table(
    text = lines[setdiff(seq_along(lines), skip)], header = TRUE, sep = separator, quote = "\"",
    colClasses = "character", check.names = FALSE, comment.char = "", fill = TRUE
  )
}

# The number that each cell stands for, or NA.
as_number <- function(x, decimal) {
  if (!is.character(x)) return(if (is.numeric(x)) x else rep(NA_real_, length(x)))
  x <- gsub(if (decimal == ".") "[, ]" else "[. ]", "", x)
  suppressWarnings(as.numeric(sub(",", ".", x, fixed = TRUE)))
}

# Dates, truth values or numbers, if that is all that a column of text holds.
# Ids stay text where numbers would merge them, as with 1 and 01.
from_text <- function(x, decimal, month_first, is_id) {
  present <- unique(na.omit(x))
  if (all(grepl("^\\d{4}([-/.]\\d\\d?){2}$", present))) return(as.Date(gsub("[/.]", "-", x)))
  if (all(grepl("^(\\d\\d?[-/.]){2}\\d{4}$", present))) {
    return(as.Date(gsub("[/.]", "-", x), if (month_first) "%m-%d-%Y" else "%d-%m-%Y"))
  }
  if (all(toupper(present) %in% c("TRUE", "FALSE"))) return(toupper(x) == "TRUE")
  numbers <- as_number(present, decimal)
  if (anyNA(numbers) || (is_id && anyDuplicated(numbers) > 0)) x else as_number(x, decimal)
}

# Marks missing values, gives each column its type, and drops empty rows.
typed <- function(cells, missing = NULL, missing_in = list(), decimal = ".",
                  month_first = FALSE, ids = NULL) {
  names(cells) <- trimws(names(cells))
  cells[] <- Map(function(x, name) {
    marks <- as.character(c("", "NA", ".", missing, missing_in[[name]]))
    if (inherits(x, "POSIXct")) x <- as.Date(x)
    if (is.character(x)) x <- trimws(x, whitespace = "[\\h\\v]")
    x[as.character(x) %in% marks | as_number(x, decimal) %in% na.omit(as_number(marks, "."))] <- NA
    is_id <- tolower(name) %in% tolower(ids)
    if (is.character(x)) from_text(x, decimal, month_first, is_id) else x
  }, cells, names(cells))
  cells[rowSums(!is.na(cells)) > 0, , drop = FALSE]
}

expect_rows <- function(d, n) {
  if (nrow(d) != n) stop("R has ", nrow(d), " rows here, and tierfit had ", n)
}

complete_rows <- function(d, columns) droplevels(d[complete.cases(d[columns]), , drop = FALSE])

# Prints a model's heading, and says whether its package is installed.
begin <- function(id, package) {
  cat("\n==== Model", id, "====\n")
  installed <- requireNamespace(package, quietly = TRUE)
  if (!installed) message("Skipped: install.packages(\"", package, "\") first.")
  installed
}

# Prints R's coefficients beside tierfit's.
beside_tierfit <- function(fit, tierfit) {
  own <- if (inherits(fit, c("merMod", "glmmTMB"))) nlme::fixef(fit) else coef(fit)
  if (is.list(own)) own <- own$cond
  if (inherits(fit, "multinom")) {
    own <- setNames(c(own), outer(fit$lev[-1], fit$coefnames, paste, sep = ":"))
  }
  key <- function(terms) {
    parts <- strsplit(gsub("[` ]|^[.](?=period)", "", terms, perl = TRUE), ":")
    vapply(parts, function(part) paste(sort(part), collapse = ":"), "")
  }
  r <- unname(own[match(key(names(tierfit)), key(names(own)))])
  cat("\nBeside tierfit:\n")
  print(cbind(tierfit, R = r, difference = signif(r - tierfit, 2)))
}

# ---- The data ----

folder <- spec_folder("data/simulated_slopes.csv")
d <- typed(
  read_text(file.path(folder, "data/simulated_slopes.csv"), ",", "UTF-8", skip = c()),
  ids = "group"
)
expect_rows(d, 600)

# ---- Model pooled ----

# tierfit sampled the posterior. This is the likelihood fit, which it resembles where the priors
# are weak. brms takes the same formula.
if (begin("pooled", "stats")) try({
  rows <- complete_rows(d, c("y", "x"))
  fit <- lm(
    y ~ x,
    data = rows
  )
  print(summary(fit))
  beside_tierfit(fit, c(
    "(Intercept)" = 5.169434e0,
    "x" = 1.972573e0
  ))
})

# ---- Model unpooled ----

# tierfit sampled the posterior. This is the likelihood fit, which it resembles where the priors
# are weak. brms takes the same formula.
if (begin("unpooled", "stats")) try({
  rows <- complete_rows(d, c("y", "group", "x"))
  fit <- lm(
    y ~ 0 + factor(group) + factor(group):x,
    data = rows
  )
  print(summary(fit))
  beside_tierfit(fit, c(
    "factor(group)1" = 4.719849e0,
    "factor(group)2" = 3.586578e0,
    "factor(group)3" = 7.366026e0,
    "factor(group)4" = 4.639082e0,
    "factor(group)5" = 4.087144e0,
    "factor(group)6" = 4.342482e0,
    "factor(group)7" = 6.051431e0,
    "factor(group)8" = 5.710556e0,
    "factor(group)9" = 5.648132e0,
    "factor(group)10" = 6.159646e0,
    "factor(group)11" = 9.199172e0,
    "factor(group)12" = 4.364038e0,
    "factor(group)13" = 3.846069e0,
    "factor(group)14" = 3.145052e0,
    "factor(group)15" = 6.004991e0,
    "factor(group)16" = 7.065777e0,
    "factor(group)17" = 4.827591e0,
    "factor(group)18" = 3.318542e0,
    "factor(group)19" = 3.113175e0,
    "factor(group)20" = 6.158880e0,
    "factor(group)1:x" = 2.294987e0,
    "factor(group)2:x" = 9.403364e-1,
    "factor(group)3:x" = 2.761137e0,
    "factor(group)4:x" = 2.940411e0,
    "factor(group)5:x" = 7.038146e-2,
    "factor(group)6:x" = 6.841976e-1,
    "factor(group)7:x" = 2.117066e0,
    "factor(group)8:x" = 1.701784e0,
    "factor(group)9:x" = 2.014045e0,
    "factor(group)10:x" = 1.107390e0,
    "factor(group)11:x" = 2.900157e0,
    "factor(group)12:x" = 2.742782e0,
    "factor(group)13:x" = 2.076706e0,
    "factor(group)14:x" = 3.183157e0,
    "factor(group)15:x" = 2.513745e0,
    "factor(group)16:x" = 1.171472e0,
    "factor(group)17:x" = 2.345913e0,
    "factor(group)18:x" = 1.039333e0,
    "factor(group)19:x" = 2.907349e0,
    "factor(group)20:x" = 1.963966e0
  ))
})

# ---- Model hierarchical ----

# tierfit sampled the posterior. This is the likelihood fit, which it resembles where the priors
# are weak. brms takes the same formula.
if (begin("hierarchical", "lmerTest")) try({
  rows <- complete_rows(d, c("y", "x", "group"))
  fit <- lmerTest::lmer(
    y ~ x + (x || group),
    data = rows
  )
  print(summary(fit))
  beside_tierfit(fit, c(
    "(Intercept)" = 5.161638e0,
    "x" = 1.967206e0
  ))
})

# Selections are not repeated here. R has anova(), AIC() and MuMIn's dredge() for them.
