# Makes text and its order the same on every machine, and gives the folder of this script.
start_session <- function() {
  for (locale in c("C.UTF-8", "en_US.UTF-8")) {
    if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
  }
  if (capabilities("ICU")) icuSetCollate(locale = "en_US")
  options(contrasts = c("contr.treatment", "contr.treatment"), warn = 1, width = 120)
  given <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
  sourced <- unlist(lapply(sys.frames(), function(frame) frame$ofile))
  dirname(c(rev(sourced), gsub("~+~", " ", given, fixed = TRUE), "./reproduce.R")[1])
}

# The folder that the spec's paths start from: the script's argument, or a usual place.
spec_folder <- function(here, data_path) {
  usual <- c(file.path(here, c("../../analyses", "../..")), ".", "analyses")
  places <- c(commandArgs(trailingOnly = TRUE), usual)
  found <- places[file.exists(file.path(places, data_path))]
  if (length(found) == 0) stop("cannot find ", data_path, ": name the spec's folder")
  found[1]
}

# Spells out the characters that R does not take in a name, such as those that reverse text.
visible <- function(names) {
  hidden <- gregexpr("[\\p{Cc}\u2028-\u202e\u2066-\u2069]", names, perl = TRUE)
  regmatches(names, hidden) <- lapply(regmatches(names, hidden), function(found) {
    sprintf("<U+%04X>", vapply(found, utf8ToInt, 0L))
  })
  names
}
