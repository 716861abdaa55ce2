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

# A worksheet's cells.
read_sheet <- function(path, sheet, skip) {
  header <- min(setdiff(seq_len(length(skip) + 1), skip))
  range <- readxl::cell_limits(c(header, NA), c(NA, NA))
  cells <- as.data.frame(readxl::read_excel(path, sheet, range, guess_max = 1e6))
  cells[!(header + seq_len(nrow(cells))) %in% skip, , drop = FALSE]
}

# In an SPSS or Stata file, a column whose values all have labels is a factor.
read_labelled <- function(cells) {
  cells <- as.data.frame(cells)
  cells[] <- lapply(cells, function(x) {
    labels <- attr(x, "labels")
    all_labelled <- !is.null(labels) && all(is.na(x) | x %in% labels)
    if (all_labelled) haven::as_factor(x) else haven::zap_labels(x)
  })
  cells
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

# Turns the columns score0, score1... into rows.
lengthen <- function(d, stubs, index, suffixes) {
  if (is.null(suffixes)) {
    ends <- unlist(lapply(stubs, function(stub) {
      substring(names(d)[startsWith(names(d), stub)], nchar(stub) + 1)
    }))
    suffixes <- unique(grep("^[._ ]?[0-9]+$", ends, value = TRUE))
  }
  long <- do.call(rbind, lapply(suffixes, function(suffix) {
    kept <- d[!names(d) %in% outer(stubs, suffixes, paste0)]
    kept[[index]] <- type.convert(sub("^[._ ]", "", suffix), as.is = TRUE)
    for (stub in stubs) {
      values <- d[[paste0(stub, suffix)]]
      kept[[stub]] <- if (is.null(values)) NA else values
    }
    kept
  }))
  long[order(rep(seq_len(nrow(d)), length(suffixes))), , drop = FALSE]
}

# Adds the columns of a file that has one row for each key.
join <- function(d, other, keys, keep_unmatched) {
  key <- function(table) do.call(paste, c(table[keys], sep = "\r"))
  partner <- match(key(d), key(other))
  joined <- cbind(d, other[partner, setdiff(names(other), names(d)), drop = FALSE])
  joined[keep_unmatched | !is.na(partner), , drop = FALSE]
}

# Each row's summary of its group, or of all rows, without the missing values.
by_group <- function(summary, x, ...) {
  groups <- if (...length() == 0) rep(1, length(x)) else interaction(..., drop = TRUE)
  known <- !is.na(x)
  as.vector(tapply(x[known], factor(groups)[known], summary)[as.integer(factor(groups))])
}

group_mean <- function(x, ...) by_group(mean, x, ...)

group_sd <- function(x, ...) by_group(sd, x, ...)

group_sum <- function(x, ...) by_group(sum, x, ...)

group_min <- function(x, ...) by_group(min, x, ...)

group_max <- function(x, ...) by_group(max, x, ...)

group_median <- function(x, ...) by_group(median, x, ...)

group_count <- function(x, ...) ave(as.numeric(!is.na(x)), ..., FUN = sum)

group_row_number <- function(...) ave(seq_len(nrow(d)), ..., FUN = seq_along)

group_center <- function(x, ...) x - group_mean(x, ...)

group_scale <- function(x, ...) group_center(x, ...) / group_sd(x, ...)

center <- function(x) x - mean(x)

year <- function(x) as.numeric(format(x, "%Y"))

month <- function(x) as.numeric(format(x, "%m"))

day <- function(x) as.numeric(format(x, "%d"))

weekday <- function(x) as.numeric(format(x, "%u"))

relevel <- function(x, ref) stats::relevel(factor(x, ordered = FALSE), as.character(ref))

# R's own gives a factor's codes, and not its levels.
ifelse <- function(test, yes, no) {
  plain <- function(x) if (is.factor(x)) as.character(x) else x
  base::ifelse(test, plain(yes), plain(no))
}

# R's own rounds and pads the ends in the names of the bands.
cut <- function(x, breaks, labels = NULL, ...) {
  bands <- base::cut(x, breaks, labels, ..., dig.lab = 15)
  if (is.null(labels)) levels(bands) <- gsub(" ", "", levels(bands))
  bands
}

# Text in its declared order, so that it can be compared. Numbers stay numbers.
in_order <- function(x, levels) {
  if (is.numeric(x)) x else ordered(x, union(levels, as.character(x)))
}

# recode(x, old = new, ..., .default = other). Without a default, other values stay.
recode <- function(.x, ..., .default = if (is.factor(.x)) as.character(.x) else .x) {
  new <- c(...)
  at <- match(as.character(.x), names(new))
  unname(ifelse(is.na(.x), NA, ifelse(is.na(at), .default, new[at])))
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

# One row for each period in which a spell is at risk.
person_periods <- function(rows, spells) {
  periods <- spells$stop - spells$start
  spell <- rep(seq_len(nrow(rows)), periods)
  period <- spells$start[spell] + sequence(periods)
  rows <- rows[spell, , drop = FALSE]
  rows$.period <- factor(period)
  rows$.event <- spells$ended[spell] & period == spells$stop[spell]
  rows
}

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
