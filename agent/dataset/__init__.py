"""From 2 Hz logs to a table of one labelled row a minute, split by time."""
