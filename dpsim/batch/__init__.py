"""Long runs, cut into segments that are simulated in parallel and written to a log."""
