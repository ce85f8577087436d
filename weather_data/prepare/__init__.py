"""Turn records into a `Weather`: bridge the gaps, estimate what is absent, and interpolate."""
