"""The log: a run's samples at 2 Hz as a Zarr store, with all that it takes to repeat them."""
