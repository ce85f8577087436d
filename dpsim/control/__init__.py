"""The DP system: observer, controller and thrust allocation. It sees only sensor readings."""
