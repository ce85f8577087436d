"""The log: a vessel's samples at 2 Hz in a Zarr store, with its own list of channels."""
