"""The DP system: observer, heading, controller and allocation. It sees sensors only."""
