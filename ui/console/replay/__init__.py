"""The widgets that only replay has: the timeline and the scorecard."""
