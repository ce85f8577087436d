"""The closed simulation loop, its state, and a run that steps it."""
