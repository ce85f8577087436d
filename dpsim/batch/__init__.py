"""Cut a long run into segments, simulate them in parallel, and write them to a log."""
