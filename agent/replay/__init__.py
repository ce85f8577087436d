"""Looking back over a log: the advice at every minute, how it turned out, and its incidents."""
