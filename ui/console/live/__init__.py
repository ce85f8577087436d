"""The widgets that only a live simulation has: the operator's orders and the instructor's panel."""
