"""The widgets of replay: the timeline, the scorecard, and the review's list and plots."""
