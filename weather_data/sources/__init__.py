"""Weather that needs no file of the user's own: the bundled years, and downloads."""
