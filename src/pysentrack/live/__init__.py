"""Watching: the ordinary search, run again and again on the last stretch of a source that is still going on."""
