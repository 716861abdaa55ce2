//! Plain types: the summary that is `results.json`, and the data for figures.
