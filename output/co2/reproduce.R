# Carbon dioxide uptake of chilled grass: the same data and models in R. Written by tierfit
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

# A factor with these levels, the reference first, less those that no row has.
with_levels <- function(x, levels) {
  values <- if (is.numeric(x)) as.numeric(levels) else levels
  droplevels(factor(x, levels = values, labels = levels, ordered = FALSE))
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

folder <- spec_folder("data/co2.csv")
d <- typed(
  read_text(file.path(folder, "data/co2.csv"), ",", "UTF-8", skip = c()),
  ids = "Plant"
)
expect_rows(d, 84)
d$Type <- with_levels(d$Type, c("Quebec", "Mississippi"))
d$Treatment <- with_levels(d$Treatment, c("nonchilled", "chilled"))
d$Plant <- factor(d$Plant)

# ---- Model pooled ----

if (begin("pooled", "stats")) try({
  rows <- complete_rows(d, c("uptake", "Type", "Treatment", "conc"))
  fit <- lm(
    uptake ~ Type + Treatment + log(conc) + conc + Type:Treatment,
    data = rows
  )
  print(summary(fit))
  beside_tierfit(fit, c(
    "(Intercept)" = -5.724699e1,
    "TypeMississippi" = -9.380952e0,
    "Treatmentchilled" = -3.580952e0,
    "log(conc)" = 1.778856e1,
    "conc" = -2.514183e-2,
    "TypeMississippi:Treatmentchilled" = -6.557143e0
  ))
})

# ---- Model by_plant ----

if (begin("by_plant", "lmerTest")) try({
  rows <- complete_rows(d, c("uptake", "Type", "Treatment", "conc", "Plant"))
  fit <- lmerTest::lmer(
    uptake ~ Type + Treatment + log(conc) + conc + Type:Treatment + (1 | Plant),
    data = rows
  )
  print(summary(fit))
  beside_tierfit(fit, c(
    "(Intercept)" = -5.724699e1,
    "TypeMississippi" = -9.380952e0,
    "Treatmentchilled" = -3.580952e0,
    "log(conc)" = 1.778856e1,
    "conc" = -2.514183e-2,
    "TypeMississippi:Treatmentchilled" = -6.557143e0
  ))
})

# Selections are not repeated here. R has anova(), AIC() and MuMIn's dredge() for them.
