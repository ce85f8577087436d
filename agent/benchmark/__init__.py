"""The named benchmarks: how each is made, and the frozen figures that a build must match."""
