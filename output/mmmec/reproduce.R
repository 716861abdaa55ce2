# Deaths from malignant melanoma in Europe: the same data and models in R. Written by tierfit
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

folder <- spec_folder("data/mmmec.csv")
d <- typed(
  read_text(file.path(folder, "data/mmmec.csv"), ",", "UTF-8", skip = c()),
  ids = c("nation", "region")
)
expect_rows(d, 354)
d$nation <- factor(d$nation)
d$region <- factor(d$region)

# ---- Model poisson ----

# tierfit used adaptive quadrature. For this model R has only Laplace, so the estimates will
# differ.
# R tests with z, and tierfit with t.
if (begin("poisson", "lme4")) try({
  rows <- complete_rows(d, c("deaths", "uvb", "nation", "region", "expected"))
  fit <- lme4::glmer(
    deaths ~ uvb + (1 | nation) + (1 | nation:region) + offset(log(expected)),
    data = rows, family = poisson("log")
  )
  print(summary(fit))
  beside_tierfit(fit, c(
    "(Intercept)" = -6.396896e-2,
    "uvb" = -2.820428e-2
  ))
})

# ---- Model negative_binomial ----

# tierfit used adaptive quadrature. For this model R has only Laplace, so the estimates will
# differ.
# R tests with z, and tierfit with t.
if (begin("negative_binomial", "glmmTMB")) try({
  rows <- complete_rows(d, c("deaths", "uvb", "nation", "region", "expected"))
  fit <- glmmTMB::glmmTMB(
    deaths ~ uvb + (1 | nation) + (1 | nation:region) + offset(log(expected)),
    data = rows, family = glmmTMB::nbinom2("log")
  )
  print(summary(fit))
  beside_tierfit(fit, c(
    "(Intercept)" = -7.906033e-2,
    "uvb" = -3.359331e-2
  ))
})

# ---- Model national_slopes ----

# tierfit used adaptive quadrature. For this model R has only Laplace, so the estimates will
# differ.
# R tests with z, and tierfit with t.
if (begin("national_slopes", "glmmTMB")) try({
  rows <- complete_rows(d, c("deaths", "uvb", "nation", "region", "expected"))
  fit <- glmmTMB::glmmTMB(
    deaths ~ uvb + (uvb | nation) + (1 | nation:region) + offset(log(expected)),
    data = rows, family = glmmTMB::nbinom2("log")
  )
  print(summary(fit))
  beside_tierfit(fit, c(
    "(Intercept)" = 5.847572e-2,
    "uvb" = -6.609875e-3
  ))
})
